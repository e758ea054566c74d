import type { Git } from "../system/git.ts";

export const SUBMODULE = "160000";
export const EXECUTABLE = "100755";

export interface TreeEntry {
  mode: string;
  object: string;
}

/** One name that differs between two trees. */
export interface TreeChange {
  name: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

export const DIFF = ["diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"];

export const isSame = (one?: TreeEntry, other?: TreeEntry) =>
  one?.mode === other?.mode && one?.object === other?.object;

export async function treeEntriesOf(git: Git, tree: string): Promise<Map<string, TreeEntry>> {
  const entries = new Map<string, TreeEntry>();
  for (const record of await git.records(["ls-tree", "-r", "-z", tree])) {
    const tab = record.indexOf("\t");
    const [mode = "", , object = ""] = record.slice(0, tab).split(" ");
    entries.set(record.slice(tab + 1), { mode, object });
  }
  return entries;
}

/** The deletions come first, as they make room for the rest. */
export async function changesBetween(git: Git, before: string, after: string): Promise<TreeChange[]> {
  const records = await git.records([...DIFF, "-z", "--no-renames", before, after]);
  const entry = (mode = "", object = "") => (Number(mode) === 0 ? undefined : { mode, object });
  const steps: TreeChange[] = [];
  for (let at = 0; at < records.length; at += 2) {
    const [oldMode, newMode, oldObject, newObject] = (records[at] ?? "").slice(1).split(" ");
    steps.push({ name: records[at + 1] ?? "", before: entry(oldMode, oldObject), after: entry(newMode, newObject) });
  }
  return [...steps.filter((step) => !step.after), ...steps.filter((step) => step.after)];
}

/** Gives each name its `after` in the index, or takes it out, along with its flags and conflict stages. */
export async function stage(git: Git, steps: TreeChange[]): Promise<void> {
  const input = steps
    .map(({ name, before, after }) => `${after ? `${after.mode} ${after.object}` : `0 ${before?.object}`}\t${name}\0`)
    .join("");
  if (input) await git.run(["update-index", "-z", "--index-info"], { input });
}

export function commit(git: Git, tree: string, message: string, parent?: string): Promise<string> {
  return git.line(["commit-tree", "--no-gpg-sign", "-m", message, ...(parent ? ["-p", parent] : []), tree]);
}
