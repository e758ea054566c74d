// A brief, a report and a transcript each travel as one commit: a JSON file, and beside it a folder with the work.

import type { Git } from "../system/git.ts";
import { decodeName, encodeName } from "../worktree/names.ts";
import { commit } from "../worktree/trees.ts";

export async function writeJobCommit(git: Git, value: unknown, parent: string, work?: string): Promise<string> {
  const file = await git.line(["hash-object", "-w", "--stdin"], { input: encodeName(JSON.stringify(value)) });
  const input = `100644 blob ${file}\tjob.json\n${work ? `040000 tree ${work}\twork\n` : ""}`;
  return commit(git, await git.line(["mktree"], { input }), "A job of cline-crew", parent);
}

export async function valueIn<T>(git: Git, jobCommit: string): Promise<T> {
  return JSON.parse(decodeName(await git.run(["cat-file", "blob", `${jobCommit}:job.json`])));
}

/** The tree of the work, and that which the commit's parent holds: a brief's starting point, or the work that a report was given. */
export async function treesIn(git: Git, jobCommit: string, kind: "brief" | "report") {
  const before = kind === "brief" ? `${jobCommit}~^{tree}` : `${jobCommit}~:work`;
  const trees = (await git.line(["rev-parse", before, `${jobCommit}:work`])).split("\n");
  return { before: trees[0] ?? "", after: trees[1] ?? "" };
}
