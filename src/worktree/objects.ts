import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Git } from "../system/git.ts";
import type { Checkout } from "./checkout.ts";
import { SUBMODULE, stage, type TreeChange } from "./trees.ts";

// Snapshots are written to a private object store, and borrow from the user's store whatever it already has. The user's
// git knows nothing of the private one, so none of their refs and no worktree's index may name an object in it.

/**
 * Refs of the user's repository, each to a tree that they committed. They keep the user's gc from dropping what
 * snapshots borrow. Whatever else a snapshot needs is copied.
 */
const BORROWED = "refs/crew-borrowed";

export const privateFolderOf = (checkout: Checkout) => dirname(checkout.objects);

/** The same git, with only the objects that the user's own git sees. */
export const withUserStore = (git: Git) =>
  git.with({ GIT_OBJECT_DIRECTORY: undefined, GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined });

const asLines = (objects: string[]) => objects.map((object) => `${object}\n`).join("");

/** Everything that `roots` lead to, except through the revisions `not`. */
export async function objectsUnder(store: Git, roots: string[], not: string[]): Promise<string[]> {
  const flags = ["--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing"];
  const found = await store.line(["rev-list", ...flags, "--stdin", "--not", ...not], { input: asLines(roots) });
  return found ? found.split("\n") : [];
}

export async function missingFrom(git: Git, objects: string[]): Promise<string[]> {
  if (objects.length === 0) return [];
  const answers = await git.run(["cat-file", "--batch-check=%(objectname)", "--buffer"], { input: asLines(objects) });
  return answers.match(/^\w+(?= missing$)/gm) ?? [];
}

async function copyTo(folder: string, store: Git, objects: string[]): Promise<void> {
  if (objects.length === 0) return;
  await store.run(["pack-objects", "--quiet", "--window=0", join(folder, "pack", "pack")], { input: asLines(objects) });
}

/** Copies what `roots` need into the user's store, so that a ref or an index of theirs may name them. */
export async function publish({ store, commonDir }: Checkout, roots: string[]): Promise<void> {
  const needed = await objectsUnder(store, roots, ["HEAD^{tree}", "--branches"]);
  await copyTo(join(commonDir, "objects"), store, await missingFrom(withUserStore(store), needed));
}

/** Changes a worktree's own index. New files stay untracked, so that the user's store gets no copy of them. */
export async function stageTracked(checkout: Checkout, steps: TreeChange[]): Promise<void> {
  const git = withUserStore(checkout.git);
  const tracked = new Set(await git.records(["ls-files", "-z"]));
  const staged = steps.filter(({ name, after }) => tracked.has(name) || after?.mode === SUBMODULE);
  const blobs = staged.flatMap(({ after }) => (after && after.mode !== SUBMODULE ? after.object : []));
  await publish(checkout, blobs);
  await stage(git, staged);
}

/** Keeps the user's gc from dropping the checkout's committed tree, and returns the ref that does so. */
export async function borrowHead({ git, store }: Checkout): Promise<string | undefined> {
  const tree = await withUserStore(git).line(["rev-parse", "--quiet", "--verify", "HEAD^{tree}"], { mayDecline: true });
  if (!tree) return undefined;
  await withUserStore(store).run(["update-ref", `${BORROWED}/${tree}`, tree]);
  return `${BORROWED}/${tree}`;
}

/** Lets the user's gc have all that snapshots have borrowed, except what the ref `kept` holds. */
export async function stopBorrowing({ store }: Checkout, kept?: string): Promise<void> {
  const refs = (await store.line(["for-each-ref", "--format=%(refname)", `${BORROWED}/`])).split("\n");
  const input = asLines(refs.filter((ref) => ref && ref !== kept).map((ref) => `delete ${ref}`));
  if (input) await store.run(["update-ref", "--stdin"], { input });
}

/** Of what `roots` need, the objects that are neither loose in the private store nor under the revisions `borrowed`. */
async function inDoubt({ store, objects }: Checkout, roots: string[], borrowed: string[]): Promise<string[]> {
  const needed = await objectsUnder(store, roots, borrowed);
  return needed.filter((object) => !existsSync(join(objects, object.slice(0, 2), object.slice(2))));
}

/** Makes `roots` outlast any gc of the user's, for as long as the revisions `borrowed` stay. */
export async function copyUnborrowed(checkout: Checkout, roots: string[], borrowed: string[]): Promise<void> {
  const { store, objects } = checkout;
  const alone = store.with({ GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined });
  await copyTo(objects, store, await missingFrom(alone, await inDoubt(checkout, roots, borrowed)));
}

/** Makes `roots` outlast any gc of the user's. `isFirst` says that nothing is borrowed yet, so there is no need to look. */
export async function secure(checkout: Checkout, roots: string[], isFirst: boolean): Promise<void> {
  const borrowed = [`--glob=${BORROWED}/*`];
  if (roots.length === 0 || (!isFirst && (await inDoubt(checkout, roots, borrowed)).length === 0)) return;
  if (existsSync(checkout.root) && !checkout.isOurs) await borrowHead(checkout);
  await copyUnborrowed(checkout, roots, borrowed);
}
