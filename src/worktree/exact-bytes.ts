import { readFileSync, statSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { Checkout } from "./checkout.ts";
import { checkOutBefore, convertedId, indexOf, isRegular, rawId, streamOf } from "./conversions.ts";
import { mergeLines, withLf } from "./line-merge.ts";
import { decodeName, onDisk, statOf } from "./names.ts";
import { DIFF, type TreeChange, type TreeEntry } from "./trees.ts";

/** A larger file is taken whole or not at all. */
const MAX_MERGED_BYTES = 100 * 2 ** 20;

/** Writing these files would destroy bytes that no tree holds. */
export class UnrecordedContent extends Error {
  constructor(names: string[]) {
    super(
      `A git filter or encoding hides part of these files from git, and the change cannot be made without losing that part: ${names.map(decodeName).sort().join(", ")}.`,
    );
  }
}

/** A file that the steps change or delete, and whose bytes may differ from its blob's. */
interface Present {
  name: string;
  before: TreeEntry;
  id: string;
}

/**
 * Corrects the files that git has checked out into `prepared`, so that the steps change no byte that they do not have
 * to. `source` is a checkout in which the new files were written, and so has their true bytes. Returns the names for
 * which that cannot be done.
 */
export async function keepExactBytes(
  checkout: Checkout,
  steps: TreeChange[],
  prepared: string,
  source?: Checkout,
): Promise<string[]> {
  const files: Present[] = [];
  const authored = new Set<string>();
  for (const { name, before, after } of steps) {
    const target = onDisk(prepared, name);
    if (isRegular(after) && source && (await takeFrom(source, name, after, target))) authored.add(name);
    if (!isRegular(before) || !statOf(checkout.root, name)?.isFile()) continue;
    const id = await rawId(onDisk(checkout.root, name), before.object);
    const isPlain = id === before.object && (!isRegular(after) || (await rawId(target, id)) === after.object);
    if (!isPlain) files.push({ name, before, id });
  }
  if (files.length === 0) return [];

  const bases = await checkOutBefore(checkout, files);
  const afters = new Map(steps.flatMap(({ name, after }) => (isRegular(after) ? [[name, after.object]] : [])));
  const renames = files.every(({ name }) => afters.has(name)) ? undefined : await renamesIn(checkout, steps);
  const settle = async ({ name, before, id }: Present): Promise<boolean> => {
    const newName = renames?.get(name) ?? name;
    const [own, base, target] = [onDisk(checkout.root, name), onDisk(bases, name), onDisk(prepared, newName)];
    const after = afters.get(newName);
    if (after === before.object) return overwrite(target, own).then(() => true);
    const isRecorded = id === before.object || id === (await rawId(base, id));
    if ([own, base, ...(after ? [target] : [])].some((path) => statSync(path).size > MAX_MERGED_BYTES))
      return isRecorded;
    const [ours, was] = [readFileSync(own, "latin1"), readFileSync(base, "latin1")];
    if (!after) return isRecorded || withLf(ours) === withLf(was);
    const theirs = readFileSync(target, "latin1");
    if (ours === was && (was.includes("\0") || (authored.has(name) && withLf(was) === withLf(theirs)))) return true;
    const merged = await mergeLines(checkout, was, ours, theirs);
    if (merged === theirs) return true;
    // The proof that nothing of the change was left out, and nothing added to it.
    const draft = Buffer.from(checkout.scratchPath());
    writeFileSync(draft, merged, "latin1");
    if ((await convertedId(checkout, newName, draft)) !== after) return isRecorded;
    return overwrite(target, draft).then(() => true);
  };
  const lost: string[] = [];
  for (const file of files) if (!(await settle(file))) lost.push(file.name);
  return lost;
}

/** Whether `target` now has the source's bytes. It does not where the file was merged with another's edits. */
async function takeFrom(source: Checkout, name: string, { object }: TreeEntry, target: Buffer): Promise<boolean> {
  if (!statOf(source.root, name)?.isFile()) return false;
  const path = onDisk(source.root, name);
  const id = await rawId(path, object);
  if (id === (await rawId(target, object))) return true;
  if (id !== object && (await convertedId(source, name, path)) !== object) return false;
  await overwrite(target, path);
  return true;
}

/** The target keeps its mode. */
const overwrite = async (target: Buffer, from: Buffer) => writeFile(target, await streamOf(from));

/** The new name for each old one. */
async function renamesIn(checkout: Checkout, steps: TreeChange[]): Promise<Map<string, string>> {
  const treeOf = async (side: "before" | "after") => (await indexOf(checkout, steps, side)).line(["write-tree"]);
  const trees = await Promise.all([treeOf("before"), treeOf("after")]);
  const records = await checkout.store.records([...DIFF, "-z", "-M", "--name-status", "--diff-filter=R", ...trees]);
  const renames = new Map<string, string>();
  for (let at = 0; at < records.length; at += 3) renames.set(records[at + 1] ?? "", records[at + 2] ?? "");
  return renames;
}
