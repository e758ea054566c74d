import type { Git } from "../system/git.ts";
import { commit } from "./trees.ts";

interface Sides {
  child: string;
  parent: string;
}

/** Commits of the two trees whose only ancestor holds `base`: before 2.40, merge-tree cannot be told a base. */
export async function sidesOver(git: Git, base: string, trees: Sides): Promise<Sides> {
  const root = await commit(git, base, "Base");
  const [child, parent] = await Promise.all([
    commit(git, trees.child, "The child's files", root),
    commit(git, trees.parent, "The parent's files", root),
  ]);
  return { child, parent };
}

/** Touches no file and no index. Where markers cannot show a conflict, the tree has the child's version if any. */
export async function threeWay(git: Git, { child, parent }: Sides): Promise<{ tree: string; conflicts: string[] }> {
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", child, parent];
  const { output, declined } = await git.answer(args, { mayDecline: true });
  const [tree, ...conflicts] = output.split("\0").filter(Boolean);
  if (!tree || (declined && conflicts.length === 0)) throw new Error(`git could not merge ${child} with ${parent}.`);
  return { tree, conflicts };
}

/** Merges two trees over `base`, and names each conflict by its file. */
export async function mergeTrees(git: Git, base: string, trees: Sides): Promise<{ tree: string; conflicts: string[] }> {
  const sides = await sidesOver(git, base, trees);
  const { tree, conflicts } = await threeWay(git, sides);
  // Git moves a file that is in a folder's way to "name~side".
  const movedAside = new RegExp(`~(${sides.child}|${sides.parent})$`);
  return { tree, conflicts: conflicts.map((name) => name.replace(movedAside, "")) };
}
