import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { folderEntriesOf } from "../guard/listing.ts";
import { exists, isFolder } from "../guard/paths.ts";
import { attempt } from "../system/attempt.ts";
import type { Environment } from "../system/environment.ts";
import { Git } from "../system/git.ts";
import { decodeName } from "../worktree/names.ts";
import type { FileRules } from "./rules.ts";

const PLACES = "rev-parse --path-format=absolute --show-toplevel --git-dir --git-common-dir --git-path hooks";

/** Lets git commit in `root`, and keeps all that tells the user's own git what to run. */
export async function gitRules(
  root: string,
  isWorktree: boolean,
  env: Environment,
): Promise<Pick<FileRules, "write" | "readOnly">> {
  const answer = await Git.asUser(root, withoutRepository(env))
    .run(PLACES.split(" "))
    .catch(() => "");
  const [top, gitDir, common, hooks] = decodeName(answer).split("\n");
  // Git may refuse a repository that it will accept later.
  if (!top || !gitDir || !common || !hooks) return { write: [], readOnly: instructionsIn(join(root, ".git")) };
  const pointers = gitDir === common ? [] : ["commondir", "gitdir", "crew-origin"].map((name) => join(gitDir, name));
  const marker = join(top, ".git");
  const readOnly = [hooks, ...pointers, ...instructionsIn(gitDir), ...(isFolder(marker) ? [] : [marker])];
  // A worktree's HEAD is detached, so it needs none of the user's branches.
  if (isWorktree) {
    const write = [gitDir, join(common, "objects"), join(common, "lfs")];
    return { write, readOnly: [...readOnly, common, join(common, "objects", "info")] };
  }
  // The snapshots, the record of changes and the worktrees' records are in these.
  const kept = ["hooks", "crew", "worktrees"].map((name) => join(common, name));
  for (const folder of kept) attempt(() => mkdirSync(folder));
  return { write: [common, gitDir], readOnly: [...readOnly, ...kept, ...instructionsIn(common)] };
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
