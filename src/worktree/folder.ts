import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { mkdir, realpath, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { Checkout } from "./checkout.ts";
import { shareFilterState } from "./filter-state.ts";
import { type IgnoredFiles, provideIgnoredFiles } from "./ignored-files.ts";
import { keepAsSpare, noteWritten, STRICT_STAT, takeSpare } from "./spares.ts";

export interface Pin {
  head: string;
  index: string;
  base: string;
}

/** While this file lies beside a folder, the folder is being made or removed and holds nobody's work. */
const markOf = (path: string) => `${path}.unfinished`;

export const isReady = (path: string) => existsSync(join(path, ".git")) && !existsSync(markOf(path));

/** "unknown" is a folder that git has no record of, and "vanished" a record whose folder was deleted. */
export function stateOf({ root, gitDir }: Checkout): "absent" | "open" | "unknown" | "vanished" {
  const record = join(gitDir, "gitdir");
  const recorded = existsSync(record) && dirname(resolve(gitDir, readFileSync(record, "utf8").trimEnd()));
  if (recorded && existsSync(recorded) && !(existsSync(root) && realpathSync(root) === realpathSync(recorded)))
    throw new Error(`The worktree with this id is at ${recorded}, not at ${root}. It was left as it is.`);
  if (existsSync(markOf(root))) return "absent";
  const hasFiles = existsSync(root) && readdirSync(root).length > 0;
  if (existsSync(gitDir)) return hasFiles ? "open" : "vanished";
  return hasFiles ? "unknown" : "absent";
}

export async function makeFolder(
  parent: Checkout,
  child: Checkout,
  pin: Pin,
  ignoredFiles: IgnoredFiles,
  spares?: string,
): Promise<void> {
  await mkdir(dirname(child.root), { recursive: true, mode: 0o700 });
  await clear(child);
  // The user's gc reads every worktree's index, so one that names private objects must lie aside.
  const index = child.scratchPath();
  if (spares) await takeSpare(child, spares, pin.base, index);
  await mkdir(child.root, { recursive: true });
  await register(child, pin.head);
  await shareFilterState(parent, child);
  const git = child.git.with({ GIT_INDEX_FILE: index });
  await git.run([...STRICT_STAT, "read-tree", "--reset", "-u", pin.base]);
  if (spares) await noteWritten(child, pin.base, index);
  if (pin.index !== pin.base) await git.run(["read-tree", "--reset", pin.index]);
  await rename(index, join(child.gitDir, "index"));
  await provideIgnoredFiles(parent, child, ignoredFiles);
  await rm(markOf(child.root));
}

export async function removeFolder(child: Checkout, spares?: string): Promise<void> {
  if (existsSync(dirname(child.root))) await clear(child, spares);
  else await unregister(child);
  await rm(markOf(child.root), { force: true });
}

async function clear(child: Checkout, spares?: string): Promise<void> {
  await writeFile(markOf(child.root), "");
  if (spares) await keepAsSpare(child, spares);
  await unregister(child);
  await rm(child.root, { recursive: true, force: true, maxRetries: 3 });
}

/**
 * Writes the files that gitrepository-layout(5) gives a linked worktree, and shows them to git in one rename.
 * `git worktree add` reads the record of every other worktree, and dies on one that is half written.
 */
async function register(child: Checkout, head: string): Promise<void> {
  const draft = child.scratchPath();
  const hasReftable = existsSync(join(child.commonDir, "reftable"));
  await mkdir(join(draft, hasReftable ? "reftable" : "refs"), { recursive: true });
  await mkdir(dirname(child.gitDir), { recursive: true });
  await Promise.all([
    writeFile(join(child.root, ".git"), `gitdir: ${child.gitDir}\n`),
    writeFile(join(draft, "gitdir"), `${await realpath(child.root)}/.git\n`),
    writeFile(join(draft, "commondir"), "../..\n"),
    writeFile(join(draft, "HEAD"), hasReftable ? "ref: refs/heads/.invalid\n" : `${head}\n`),
  ]);
  await rename(draft, child.gitDir);
  if (hasReftable) await child.git.run(["update-ref", "--no-deref", "HEAD", head]);
}

async function unregister(child: Checkout): Promise<void> {
  if (existsSync(child.gitDir)) await rename(child.gitDir, child.scratchPath());
}

// Commits on a detached HEAD go when the worktree's record does. These are the ones that its files do not show.

export function headOf({ store, gitDir }: Checkout): Promise<string> {
  return store.line(["rev-parse", `worktrees/${basename(gitDir)}/HEAD`]);
}

/** Whether the child checked something else out and left commits of its own behind. */
export async function leftCommitsBehind({ git, gitDir }: Checkout, pinned = "HEAD"): Promise<boolean> {
  if (!["logs/HEAD", "reftable"].some((log) => existsSync(join(gitDir, log)))) return false;
  const log = await git.line(["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"]);
  // Newest first, so the line after a checkout has the commit that it left.
  const left = [...log.matchAll(/^\w+ checkout: .*\n(?=(\w+))/gm)].map(([, commit]) => `${commit}\n`);
  if (left.length === 0) return false;
  const kept = ["HEAD", pinned, "--branches", "--tags", "--remotes"];
  return (await git.line(["rev-list", "-1", "--stdin", "--not", ...kept], { input: left.join("") })) !== "";
}
