import type { Git } from "../system/git.ts";
import type { Checkout } from "./checkout.ts";
import { indexOf } from "./conversions.ts";
import { shortRef, writeRefs } from "./refs.ts";
import { DIFF, stage, treeEntriesOf } from "./trees.ts";

const NOTE = ".crew-conflict";

/** The files that gained one of this worktree's markers. Text that only looks like a conflict does not count. */
export function markedFiles(git: Git, id: string, base: string, tree: string): Promise<string[]> {
  const marker = `^(<+|>+) ${shortRef(id.replaceAll(".", "\\."), "(child|parent)")}`;
  return git.records([
    ...DIFF,
    "-z",
    "--name-only",
    "--no-renames",
    "--diff-filter=d",
    "-a",
    `-G${marker}`,
    base,
    tree,
  ]);
}

/** Lets the child's own git show both versions of the files in conflict. No other file enters the user's store. */
export async function shareVersions(
  child: Checkout,
  id: string,
  trees: { child: string; parent: string },
  names: string[],
): Promise<void> {
  const partOf = async (tree: string) => {
    const entries = await treeEntriesOf(child.store, tree);
    const steps = names.map((name) => ({ name, after: entries.get(name) }));
    return (await indexOf(child, steps, "after")).line(["write-tree"]);
  };
  if (names.length > 0)
    await writeRefs(child, id, { child: await partOf(trees.child), parent: await partOf(trees.parent) });
}

/**
 * A binary file or a deleted one cannot hold markers, so a note beside it does. Without one, the next merge would
 * take the child's side although nobody chose it.
 */
export async function withNotes(child: Checkout, id: string, tree: string, unmarked: string[]) {
  if (unmarked.length === 0) return { tree, notes: [] };
  const [ours, theirs] = [shortRef(id, "child"), shortRef(id, "parent")];
  const input = [
    `<<<<<<< ${ours}`,
    "The file that this note is named after was changed on both sides, in a way that markers cannot show.",
    `"git show ${ours}:PATH" prints your version, and "git show ${theirs}:PATH" the parent's.`,
    "Leave the file as it should be, then delete this note.",
    `>>>>>>> ${theirs}\n`,
  ].join("\n");
  const git = child.git.with({ GIT_INDEX_FILE: child.scratchPath() });
  const after = { mode: "100644", object: await git.line(["hash-object", "-w", "--stdin"], { input }) };
  const notes = unmarked.map((name) => name + NOTE);
  await git.run(["read-tree", tree]);
  await stage(
    git,
    notes.map((name) => ({ name, after })),
  );
  return { tree: await git.line(["write-tree"]), notes };
}
