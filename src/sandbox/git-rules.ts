import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { folderEntriesOf } from "../guard/listing.ts";
import { exists, isBelow, isFolder, isWithin, real } from "../guard/paths.ts";
import { attempt } from "../system/attempt.ts";
import type { Environment } from "../system/environment.ts";
import { Git } from "../system/git.ts";
import { decodeName } from "../worktree/names.ts";
import type { FileRules } from "./rules.ts";

const PLACES = "rev-parse --path-format=absolute --show-toplevel --git-dir --git-common-dir --git-path hooks";

interface GitRules extends Pick<FileRules, "write" | "readOnly" | "sharedGit"> {
  repository?: { top: string; common: string };
}

/** Lets git commit in `root`, and keeps all that tells the user's own git what to run. */
export async function gitRules(root: string, isWorktree: boolean, env: Environment): Promise<GitRules> {
  const answer = await Git.asUser(root, withoutRepository(env))
    .run(PLACES.split(" "))
    .catch(() => "");
  const [top, gitDir, common, hooks] = decodeName(answer).split("\n");
  // Git may refuse a repository that it will accept later.
  if (!top || !gitDir || !common || !hooks) return { write: [], readOnly: instructionsIn(join(root, ".git")) };
  const pointers = gitDir === common ? [] : ["commondir", "gitdir", "crew-origin"].map((name) => join(gitDir, name));
  const marker = join(top, ".git");
  // The snapshots, the record of changes and the worktrees' records are in these.
  const kept = ["hooks", "crew", "worktrees"].map((name) => join(common, name));
  for (const folder of kept) attempt(() => mkdirSync(folder));
  const instructions = [...new Set([gitDir, common])].flatMap(instructionsIn);
  const readOnly = [hooks, ...pointers, ...instructions, ...kept, ...(isFolder(marker) ? [] : [marker])];
  const repository = { top: real(top), common: real(common) };
  if (!isWorktree) return { write: [common, gitDir], readOnly, repository };
  // A worktree's HEAD is detached, so it needs none of the user's branches.
  return {
    write: [gitDir, join(common, "objects"), join(common, "lfs")],
    readOnly: [...readOnly, common, join(common, "objects", "info")],
    sharedGit: repository.common,
    repository,
  };
}

/** Has git pass over what cannot be removed. `git stash -u` would stop at it, with only half the work set aside. */
export function excludesFor({ repository }: GitRules, readOnly: readonly string[]): FileRules["excludes"] {
  if (!repository) return undefined;
  const { top, common } = repository;
  const file = join(common, "info", "exclude");
  const patterns = readOnly
    .filter((path) => isBelow(path, top) && !isWithin(path, join(top, ".git")))
    .map((path) => `/${relative(top, path).replace(/[\\*?[ ]/g, "\\$&")}`);
  return attempt(() => {
    if (!exists(file)) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, "", { flag: "a" });
    }
    return { file: real(file), text: [readFileSync(file, "utf8"), ...patterns, ""].join("\n") };
  });
}

const withoutRepository = (env: Environment) =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|COMMON_DIR)$/.test(name)));

/** The hooks and settings of a git folder and of its submodules, whose names may have several parts. */
function instructionsIn(gitDir: string): string[] {
  const below = (folder: string): string[] =>
    folderEntriesOf(folder)
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(folder, name))
      .flatMap((at) => (exists(join(at, "HEAD")) ? instructionsIn(at) : below(at)));
  const own = ["hooks", "config", "config.worktree"].map((name) => join(gitDir, name));
  return [...own, ...below(join(gitDir, "modules"))];
}
