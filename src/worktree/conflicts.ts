import type { Git } from "../system/git.ts";
import type { Checkout } from "./checkout.ts";
import { shortRef } from "./refs.ts";
import { DIFF, stage } from "./trees.ts";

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
