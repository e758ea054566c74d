import { existsSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isFolder } from "../system/read-file.ts";
import type { WorktreeLocation } from "./location.ts";
import { gitDirOf, recordOrigin } from "./relocation.ts";

const RECORD = "crew-";

/** The folder with the records of the linked worktrees of the repository that is checked out at `root`. */
function recordsOf(root: string): string {
  const gitDir = gitDirOf(root);
  return existsSync(join(gitDir, "commondir")) ? dirname(gitDir) : join(gitDir, "worktrees");
}

/** The ids of our worktrees that the repository at `root` has a record of. */
export function worktreeIdsAt(root: string): string[] {
  if (!existsSync(join(root, ".git")) || !isFolder(recordsOf(root))) return [];
  return readdirSync(recordsOf(root)).flatMap((name) => (name.startsWith(RECORD) ? name.slice(RECORD.length) : []));
}

/** Whether the checkout that a worktree of this repository was made from is now at `root`. A copy is not a move. */
export function hasMovedTo(root: string, { id, repo, path }: WorktreeLocation): boolean {
  if (repo === root || dirname(repo) === dirname(path)) return false;
  if (worktreeIdsAt(repo).includes(id)) return realpathSync(repo) === root;
  // The record of a linked worktree keeps the name of its first folder.
  if (existsSync(join(gitDirOf(root), "commondir"))) return basename(gitDirOf(root)) === basename(repo);
  // Work that was begun in a linked worktree, since deleted, is not meant for the main one.
  return !existsSync(join(recordsOf(root), basename(repo)));
}

/** Points a worktree at its record in the repository at `root`, as `git worktree repair` would. */
export function relink(root: string, { id, repo, path }: WorktreeLocation): void {
  const record = join(recordsOf(root), RECORD + id);
  if (!existsSync(join(path, ".git")) || !existsSync(record)) return;
  writeFileSync(join(path, ".git"), `gitdir: ${realpathSync(record)}\n`);
  recordOrigin(path, repo);
}
