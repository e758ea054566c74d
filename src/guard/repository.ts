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
    return readFileSync(native(`${absolute(root, link)}/${file}`), "utf8");
  } catch {
    return "";
  }
}

export function currentBranch(folder: string): string | undefined {
  return /^ref: refs\/heads\/(.+)/.exec(readInGit(folder, "HEAD"))?.[1];
}

export function hasBranch(folder: string, name: string): boolean {
  if (/(^|\/)\.|\/$/.test(name)) return false;
  return (
    readInGit(folder, `refs/heads/${name}`) !== "" || readInGit(folder, "packed-refs").includes(`/heads/${name}\n`)
  );
}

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
