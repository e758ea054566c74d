import type { Git } from "../system/git.ts";
import { decodeName } from "./names.ts";
import { DIFF, SUBMODULE } from "./trees.ts";

export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted" | "renamed";
  from?: string;
  added: number;
  removed: number;
  binary?: true;
}

export interface WorktreeChanges {
  files: FileChange[];
  /** Such as "3 files changed, +10 -2". */
  summary: string;
}

const STATUS: Record<string, FileChange["status"]> = { A: "added", D: "deleted", R: "renamed" };

export function summarise(files: FileChange[]): WorktreeChanges {
  const total = (count: "added" | "removed") => files.reduce((sum, file) => sum + file[count], 0);
  const noun = files.length === 1 ? "file" : "files";
  return { files, summary: `${files.length} ${noun} changed, +${total("added")} -${total("removed")}` };
}

/** A submodule's path ends in a slash. */
export async function filesChanged(git: Git, before: string, after: string): Promise<FileChange[]> {
  if (before === after) return [];
  const records = (await git.records([...DIFF, "-z", "-M", "--raw", "--numstat", before, after])).reverse();
  const next = () => decodeName(records.pop() ?? "");
  const files: FileChange[] = [];
  while (records.at(-1)?.startsWith(":")) {
    const [oldMode, newMode, , , letter = ""] = next().slice(1).split(" ");
    const status = STATUS[letter.charAt(0)] ?? "modified";
    const from = status === "renamed" ? { from: next() } : {};
    const path = next() + ([oldMode, newMode].includes(SUBMODULE) ? "/" : "");
    files.push({ path, status, ...from, added: 0, removed: 0 });
  }
  for (const file of files) {
    const [added, removed] = next().split("\t");
    if (file.status === "renamed") records.length -= 2;
    Object.assign(file, added === "-" ? { binary: true } : { added: Number(added), removed: Number(removed) });
  }
  return files;
}

export async function patchBetween(git: Git, before: string, after: string): Promise<string> {
  return before === after ? "" : decodeName(await git.run([...DIFF, "-M", "--patch", "--binary", before, after]));
}
