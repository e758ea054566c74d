import * as fs from "node:fs";
import { chmod, cp, mkdir, readdir, rename, rm, utimes } from "node:fs/promises";
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Git } from "../system/git.ts";
import { readJsonFile, writeJsonFile } from "../system/json-file.ts";
import { pathWithin } from "../system/path-within.ts";
import type { Checkout } from "./checkout.ts";
import { foldersAbove, onDisk } from "./names.ts";
import { changesBetween } from "./trees.ts";

// A spare is the folder of a finished worktree, kept so that the next need not write every file again. Only files are
// reused. Git's record of a worktree, with its HEAD, index and logs, is always new.

/** What was written into a folder. The index of that moment lies beside it. */
interface Written {
  tree: string;
  /** A file whose inode has changed since this time is no longer as git wrote it. */
  at: number;
}

const ENTRIES_PER_TURN = 2000;

/** Makes git notice every change to a spare's files, whatever the user's settings. */
export const STRICT_STAT = ["-c", "core.trustCtime=true", "-c", "core.checkStat=default"];

const recordOf = (child: Checkout) => join(child.gitDir, "crew-written");

/** Notes that the folder now holds exactly `tree`, as `index` does. Without this it cannot become a spare. */
export async function noteWritten(child: Checkout, tree: string, index: string): Promise<void> {
  // The file system's clock is coarser than the process's.
  const marker = join(child.root, ".git");
  await utimes(marker, new Date(), new Date());
  await cp(index, join(recordOf(child), "index"), { preserveTimestamps: true });
  writeJsonFile(join(recordOf(child), "written.json"), { tree, at: fs.statSync(marker).ctimeMs } satisfies Written);
}

/** Moves a folder that holds nobody's work among the `spares`. Where it cannot, the folder stays for the caller to delete. */
export async function keepAsSpare(child: Checkout, spares: string): Promise<void> {
  if (!fs.existsSync(recordOf(child)) || isSomeonesFolder(child.root)) return;
  try {
    const record = join(child.root, ".git");
    await rm(record, { recursive: true, force: true });
    await cp(recordOf(child), record, { recursive: true, preserveTimestamps: true });
    await mkdir(spares, { recursive: true, mode: 0o700 });
    await rename(child.root, join(spares, basename(child.root)));
  } catch {
    // Reuse only saves time.
  }
}

/** A process that has escaped being ended would follow its working directory into the next worktree. Linux tells. */
function isSomeonesFolder(root: string): boolean {
  const pids = fs.existsSync("/proc/self/cwd") ? fs.readdirSync("/proc").filter((name) => /^\d/.test(name)) : [];
  return pids.some((pid) => {
    try {
      return pathWithin(root, fs.readlinkSync(`/proc/${pid}/cwd`)) !== undefined;
    } catch {
      return false;
    }
  });
}

/**
 * Puts a spare at the child's root, if there is one, and deletes all in it that is not as git wrote it. `index` then
 * describes it, so that `read-tree --reset -u` of `tree` writes only what is missing or different.
 */
export async function takeSpare(child: Checkout, spares: string, tree: string, index: string): Promise<void> {
  for (const name of await readdir(spares).catch(() => [])) {
    try {
      // Of those who try for the same spare, one succeeds.
      await rename(join(spares, name), child.root);
      const record = join(child.root, ".git");
      const written = readJsonFile(join(record, "written.json")) as Written;
      await cp(join(record, "index"), index, { preserveTimestamps: true });
      const changes = await changesBetween(child.store, written.tree, tree);
      // Other attributes may convert the same blobs differently.
      if (changes.some((change) => basename(change.name) === ".gitattributes")) throw new Error("It is outdated.");
      return await deleteChanged(child.root, child.store.with({ GIT_INDEX_FILE: index }), written.at);
    } catch {
      await Promise.all([child.root, index].map((path) => rm(path, { recursive: true, force: true, maxRetries: 3 })));
    }
  }
}

async function deleteChanged(root: string, git: Git, since: number): Promise<void> {
  const names = await git.records(["ls-files", "-z"]);
  const files = new Set(names);
  const folders = new Set<string>();
  let last = "";
  for (const name of names) {
    const folder = name.slice(0, name.lastIndexOf("/") + 1);
    if (folder !== last) for (const above of foldersAbove(name)) folders.add(above);
    last = folder;
  }
  const probe = join(root, ".git", "folder");
  await mkdir(probe);
  const { mode } = fs.statSync(probe);
  let seen = 0;
  const visit = async (folder: string): Promise<void> => {
    const path = onDisk(root, folder);
    const stats = fs.statSync(path);
    if (stats.mode !== mode) await chmod(path, mode);
    // Git compares whole seconds, so it notices every change to a file that it wrote in an earlier one. Writing a file
    // changed its folder, too.
    const isLeftToGit = stats.ctimeMs < since - (since % 1000);
    for (const entry of fs.readdirSync(path, { encoding: "latin1", withFileTypes: true })) {
      if (++seen % ENTRIES_PER_TURN === 0) await setImmediate();
      const name = folder + entry.name;
      if (entry.isDirectory() && folders.has(name)) await visit(`${name}/`);
      else if (
        entry.isDirectory() ||
        !files.has(name) ||
        !(isLeftToGit || fs.lstatSync(onDisk(root, name)).ctimeMs < since)
      )
        await rm(onDisk(root, name), { recursive: true });
    }
  };
  await visit("");
}
