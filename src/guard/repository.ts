import { readFileSync } from "node:fs";
import { Git } from "../system/git.ts";
import { Unreadable } from "./action.ts";
import { absolute, dirname, exists, isFolder, native } from "./paths.ts";

const GIT_PATIENCE_MS = 1_000;

/** The top folder of the repository that holds `folder`. */
export function repositoryOf(folder: string): string | undefined {
  for (let at = folder; ; at = dirname(at)) {
    if (exists(`${at}/.git`)) return at;
    if (at === dirname(at)) return undefined;
  }
}

function readInGit(folder: string, file: string): string {
  const root = repositoryOf(folder);
  if (!root) return "";
  try {
    const mark = `${root}/.git`;
    const link = isFolder(mark) ? mark : readFileSync(native(mark), "utf8").replace("gitdir:", "").trim();
    const own = absolute(root, link);
    // A linked worktree has only its HEAD to itself.
    const gitDir = file !== "HEAD" && exists(`${own}/commondir`) ? dirname(dirname(own)) : own;
    return readFileSync(native(`${gitDir}/${file}`), "utf8");
  } catch {
    return "";
  }
}

export function currentBranch(folder: string): string | undefined {
  return /^ref: refs\/heads\/(.+)/.exec(readInGit(folder, "HEAD"))?.[1];
}

function hasRef(folder: string, ref: string): boolean {
  if (/(^|\/)\.|\/$/.test(ref)) return false;
  return readInGit(folder, `refs/${ref}`) !== "" || readInGit(folder, "packed-refs").includes(` refs/${ref}\n`);
}

export const hasBranch = (folder: string, name: string): boolean => hasRef(folder, `heads/${name}`);

export const hasTag = (folder: string, name: string): boolean => hasRef(folder, `tags/${name}`);

/** The NUL-separated output of a git command that only looks. Nothing where there is no git or no repository. */
export function askGit(folder: string, ...args: string[]): string[] {
  const { stdout, error, status } = Git.asUser(native(folder)).runSync(args, GIT_PATIENCE_MS);
  if ((error as NodeJS.ErrnoException | undefined)?.code === "ETIMEDOUT")
    throw new Unreadable(`git ${args[0]} did not answer within ${GIT_PATIENCE_MS} ms`);
  // A status that could not be read must not pass for a clean one.
  if (args[0] === "status" && status) throw new Unreadable(`git status failed in ${native(folder)}`);
  return (stdout ?? "").split("\0").filter(Boolean);
}

/** The tracked files whose changes are in no commit. */
export function uncommittedFiles(folder: string): string[] {
  const root = repositoryOf(folder);
  if (!root) return [];
  return askGit(root, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames")
    .filter((line) => !line.slice(0, 2).includes("D"))
    .map((line) => absolute(root, line.slice(3)));
}

export interface ChangedFile {
  path: string;
  /** The two letters of `git status --porcelain`. */
  status: string;
}

/** The files that differ from HEAD among `pathspecs`, untracked ones included. No pathspec means the whole repository. */
export function changedFiles(folder: string, pathspecs: readonly string[], withIgnored: boolean): ChangedFile[] {
  const root = repositoryOf(folder) ?? folder;
  const flags = [
    "--porcelain",
    "-z",
    "--untracked-files=all",
    "--no-renames",
    `--ignored=${withIgnored ? "matching" : "no"}`,
  ];
  return askGit(folder, "status", ...flags, "--", ...pathspecs).map((line) => ({
    path: absolute(root, line.slice(3)),
    status: line.slice(0, 2),
  }));
}

/** Whether git has been told to assume that one of these files is unchanged, so that its status says nothing. */
export function hasUnwatchedFiles(folder: string, pathspecs: readonly string[]): boolean {
  return askGit(folder, "ls-files", "-z", "-v", "--", ...pathspecs).some((line) => /^[a-z]/.test(line));
}
