import { lstatSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../system/attempt.ts";
import { Git } from "../../system/git.ts";
import { decodeName } from "../../worktree/names.ts";

/** Finds the files that commands change, by comparing git's dirty files before and after. Outside git it finds none. */
export class ShellChanges {
  readonly #watches = new Set<Set<string>>();

  /** Tells the watches that an edit tool, and so no command, is about to change these files. */
  edited(paths: readonly string[]): void {
    for (const explained of this.#watches) for (const path of paths) explained.add(path);
  }

  /** Resolves to a function that ends the watch and lists what changed. */
  async watch(cwd: string): Promise<() => Promise<string[]>> {
    const up = await git(cwd, "rev-parse", "--show-cdup");
    if (up === undefined) return async () => [];
    const root = join(cwd, up.trim());
    const explained = new Set<string>();
    this.#watches.add(explained);
    const dirty = await dirtyFiles(root);
    const before = new Map(dirty?.map((path) => [path, versionOf(path)]));
    return async () => {
      // With nothing to compare against, all of the user's uncommitted work would pass for the command's.
      const candidates = new Set(dirty && [...dirty, ...((await dirtyFiles(root)) ?? [])]);
      this.#watches.delete(explained);
      return [...candidates].filter((path) => !explained.has(path) && before.get(path) !== versionOf(path));
    };
  }
}

/** Nothing where git fails or takes too long. */
async function dirtyFiles(root: string): Promise<string[] | undefined> {
  const status = await git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all");
  return status?.split("\0").flatMap((entry) => (entry ? join(root, entry.slice(3)) : []));
}

function versionOf(path: string): string {
  const stats = attempt(() => lstatSync(path));
  return stats ? `${stats.ctimeMs} ${stats.size}` : "absent";
}

function git(cwd: string, ...args: string[]): Promise<string | undefined> {
  return Git.asUser(cwd)
    .run(args, { timeout: 15_000 })
    .then(decodeName, () => undefined);
}
