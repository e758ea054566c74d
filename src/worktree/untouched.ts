import type { Checkout } from "./checkout.ts";
import { indexOf } from "./conversions.ts";
import { foldersAbove, isFileOrLink, statOf } from "./names.ts";
import type { Snapshot } from "./snapshot.ts";
import { changesBetween, SUBMODULE } from "./trees.ts";

/**
 * Where the checkout still has `base`'s version of every file that `next` changes, a merge has nothing to combine and
 * need look at no other file. Returns a snapshot of just those files, and the tree that they are to become.
 */
export async function untouchedSince(
  checkout: Checkout,
  base: string,
  next: string,
): Promise<{ snapshot: Snapshot; after: string } | undefined> {
  const { root } = checkout;
  const steps = await changesBetween(checkout.store, base, next);
  const isPlain = steps.every(
    ({ name, before, after }) =>
      ![before?.mode, after?.mode].includes(SUBMODULE) &&
      (before ? isFileOrLink(statOf(root, name)) : !statOf(root, name)) &&
      !foldersAbove(name).some((folder) => statOf(root, `${folder}/.git`) || isFileOrLink(statOf(root, folder))),
  );
  if (!isPlain) return undefined;
  const git = await indexOf(checkout, steps, "before");
  if ((await git.records(["ls-files", "-z", "--modified"])).length > 0) return undefined;
  const [tree, after] = await Promise.all([
    git.line(["write-tree"]),
    indexOf(checkout, steps, "after").then((other) => other.line(["write-tree"])),
  ]);
  return { snapshot: { tree, git, submodules: new Map(), nested: [] }, after };
}
