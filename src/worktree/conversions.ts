import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import { nulEnded } from "../system/git.ts";
import type { Checkout } from "./checkout.ts";
import { decodeName, onDisk, statOf } from "./names.ts";
import { changesBetween, stage, type TreeChange, type TreeEntry } from "./trees.ts";

// Git converts a file on its way into a tree and back: filters, line ends, `ident` and encodings. The round trip need
// not give the same bytes, so a tree does not say all that is in a file.

export const isRegular = (entry?: TreeEntry): entry is TreeEntry => !!entry?.mode.startsWith("100");

/** Through a handle, because the streams of Bun, which Cline's CLI runs on, take no path as bytes. */
export const streamOf = async (path: Buffer) => (await open(path)).createReadStream();

/** The id that the file's bytes have as a blob, unconverted. `like` is any id of the same repository. */
export async function rawId(path: Buffer, like: string): Promise<string> {
  const hash = createHash(like.length === 40 ? "sha1" : "sha256").update(`blob ${statSync(path).size}\0`);
  for await (const chunk of await streamOf(path)) hash.update(chunk);
  return hash.digest("hex");
}

/** The id that git would record for the file at `path`, if that were at `name`. Nothing where a filter refuses it. */
export function convertedId({ git }: Checkout, name: string, path: Buffer): Promise<string | undefined> {
  return git.line(["hash-object", `--path=${decodeName(name)}`, "--", path.toString()]).catch(() => undefined);
}

/** Git with a private index that holds one side of the steps, and nothing else. */
export async function indexOf(checkout: Checkout, steps: TreeChange[], side: "before" | "after") {
  const git = checkout.git.with({ GIT_INDEX_FILE: checkout.scratchPath() });
  await stage(
    git,
    steps.flatMap((step) => (step[side] ? { name: step.name, after: step[side] } : [])),
  );
  return git;
}

/** A scratch folder with the files as git would have written them before the steps. */
export async function checkOutBefore(checkout: Checkout, steps: TreeChange[]): Promise<string> {
  const folder = checkout.scratchPath();
  const input = nulEnded(steps.flatMap(({ name, before }) => (before ? name : [])));
  const git = await indexOf(checkout, steps, "before");
  if (input) await git.run(["checkout-index", `--prefix=${folder}/`, "-z", "--stdin"], { input });
  return folder;
}

/**
 * `tree` without the changes that only a conversion made. A file that was committed before its filter or line-end rule
 * existed reads as modified, although it is just as git checked it out of `base`.
 */
export async function withoutConversions(checkout: Checkout, base: string, tree: string): Promise<string> {
  if (tree === base) return tree;
  const converted: (TreeChange & { id: string })[] = [];
  for (const { name, before, after } of await changesBetween(checkout.store, base, tree)) {
    if (!isRegular(after) || before?.mode !== after.mode || !statOf(checkout.root, name)?.isFile()) continue;
    const id = await rawId(onDisk(checkout.root, name), after.object);
    if (id !== after.object) converted.push({ name, before, after, id });
  }
  if (converted.length === 0) return tree;
  const folder = await checkOutBefore(checkout, converted);
  const untouched: TreeChange[] = [];
  for (const { name, before, id } of converted)
    if (id === (await rawId(onDisk(folder, name), id))) untouched.push({ name, after: before });
  if (untouched.length === 0) return tree;
  const git = checkout.git.with({ GIT_INDEX_FILE: checkout.scratchPath() });
  await git.run(["read-tree", tree]);
  await stage(git, untouched);
  return git.line(["write-tree"]);
}
