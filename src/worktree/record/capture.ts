import { accessSync, constants, existsSync, lstatSync, renameSync, type Stats } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../system/attempt.ts";
import { type Git, nulEnded } from "../../system/git.ts";
import { foldersAbove, isFileOrLink, onDisk } from "../names.ts";
import { missingFrom } from "../objects.ts";
import { copyOfIndex } from "../snapshot.ts";
import type { FileVersion, RecordStore } from "./record-store.ts";

const MB = 1024 * 1024;
const LARGEST_FILE = 10 * MB;
const UNTRACKED_IN_ALL = 50 * MB;

/** Files as they were at one moment. */
export interface Capture {
  files: Map<string, FileVersion>;
  /** Files too large to keep, or unreadable, each with a text that changes when the file does. */
  large: Map<string, string>;
  /** Ignored files and folders, and other repositories. What later turns up there may have been there all along. */
  unseen: string[];
}

/** Git compares times in whole seconds, so it can miss a change of permissions that is this new. */
const RECENT_MS = 2000;

/** The last capture of each checkout, which holds while its index is the same file. */
const latest = new Map<string, { identity?: string; files: Capture["files"]; recent: string[] }>();

function identityOf(index: string): string | undefined {
  const stats = lstatSync(index, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.ctimeMs}`;
}

/** Just these files, ignored or not. `root` may be a folder in which they wait to be written. */
export async function captureFiles(store: RecordStore, names: Iterable<string>, root = store.root): Promise<Capture> {
  const present = statsOf(root, names);
  const large = takeOut(present, (_, { size }) => size > LARGEST_FILE);
  const git = store.git.with({ GIT_INDEX_FILE: store.scratchPath(), GIT_WORK_TREE: root }, root);
  return { files: await hashed(git, present), large, unseen: [] };
}

/** All that git does not ignore, and the `known` files even so. With `earlier`, a file is kept or not as it was then. */
export async function captureAll(store: RecordStore, known: string[], earlier?: Capture): Promise<Capture> {
  const { checkout } = store;
  // It stays from one capture to the next, so that only the files that changed are read.
  const kept = join(store.folder, `${store.key}.index`);
  const index = await copyOfIndex(checkout, kept);
  const git = store.borrowing.with({ GIT_INDEX_FILE: index });
  const list = (...args: string[]) => checkout.git.records(["ls-files", "-z", "--exclude-standard", ...args]);
  const last = latest.get(kept)?.identity === identityOf(kept) ? latest.get(kept) : undefined;
  const startedAt = Date.now();
  const [listed, ignored, inLfs, stale] = await Promise.all([
    list("-t", "--cached", "--others"),
    earlier ? [] : list("--others", "--ignored", "--directory"),
    existsSync(join(checkout.commonDir, "lfs")) ? list("--", ":(attr:filter=lfs)") : [],
    git.records(last ? ["diff-files", "-z", "--name-only"] : ["ls-files", "-z"]),
  ]);
  const names = listed.map((record) => record.slice(2));
  const seen = earlier ? [...earlier.files.keys(), ...earlier.large.keys()] : [];
  const untracked = listed.flatMap((record) => (record.startsWith("?") ? record.slice(2) : []));
  const wanted = new Set([...names, ...known, ...seen]);
  const files = new Map(last?.files);
  const unwanted = [...files.keys()].filter((name) => !wanted.has(name));
  const doubtful = [...stale, ...unwanted, ...untracked, ...inLfs, ...(last?.recent ?? [])];
  for (const name of doubtful) files.delete(name);
  const present = statsOf(
    store.root,
    [...wanted].filter((name) => !files.has(name)),
  );

  const skipped = new Set([...inLfs, ...(earlier?.large.keys() ?? [])]);
  const sizeOf = (name: string) => present.get(name)?.size ?? 0;
  const isUnreadable = (name: string) =>
    present.get(name)?.isFile() && !attempt(() => accessSync(onDisk(store.root, name), constants.R_OK) ?? true);
  let room = UNTRACKED_IN_ALL;
  for (const name of untracked.sort((a, b) => sizeOf(a) - sizeOf(b))) {
    if (earlier?.files.has(name) || skipped.has(name)) continue;
    room -= sizeOf(name);
    if (room < 0 || isUnreadable(name)) skipped.add(name);
  }
  const large = takeOut(present, (name, { size }) => size > LARGEST_FILE || skipped.has(name));

  const gone = [...doubtful.filter((name) => !present.has(name)), ...(last ? [] : await withoutContent(git))];
  if (gone.length > 0) await git.run(["update-index", "--force-remove", "-z", "--stdin"], { input: nulEnded(gone) });
  for (const [name, version] of await hashed(git, present)) files.set(name, version);
  if (existsSync(index)) renameSync(index, kept);
  const recent = [...present].flatMap(([name, { ctimeMs }]) => (ctimeMs > startedAt - RECENT_MS ? name : []));
  latest.set(kept, { identity: identityOf(kept), files, recent });

  // Git also lists a folder that merely holds nothing but ignored files.
  const holders = new Set(ignored.flatMap((name) => foldersAbove(name.replace(/\/$/, ""))));
  const repositories = names.filter((name) => !files.has(name) && existsSync(onDisk(store.root, `${name}/.git`)));
  const unseen = [...ignored, ...repositories].map((name) => name.replace(/\/$/, ""));
  return { files, large, unseen: unseen.filter((name) => !holders.has(name)) };
}

/** The entries whose borrowed content the user's gc has dropped since an earlier process made the index. */
async function withoutContent(git: Git): Promise<string[]> {
  const entries = await entriesIn(git);
  const missing = new Set(
    await missingFrom(
      git,
      entries.map(({ object }) => object),
    ),
  );
  return entries.flatMap(({ name, object }) => (missing.has(object) ? name : []));
}

async function entriesIn(git: Git) {
  return (await git.records(["ls-files", "-z", "--stage"])).map((record) => {
    const tab = record.indexOf("\t");
    const [mode = "", object = ""] = record.slice(0, tab).split(" ");
    return { name: record.slice(tab + 1), mode, object };
  });
}

async function hashed(git: Git, present: Map<string, Stats>): Promise<Map<string, FileVersion>> {
  const files = new Map<string, FileVersion>();
  if (present.size === 0) return files;
  const input = nulEnded([...present.keys()]);
  await git.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input });
  for (const { name, mode, object } of await entriesIn(git)) {
    const stats = present.get(name);
    if (stats) files.set(name, { mode, object, permissions: stats.isFile() ? stats.mode & 0o7777 : undefined });
  }
  return files;
}

/** The files and links among `names`. As `statOf`, but it looks at each folder once. */
function statsOf(root: string, names: Iterable<string>): Map<string, Stats> {
  const look = (name: string) => lstatSync(onDisk(root, name), { throwIfNoEntry: false });
  const folders = new Map<string, boolean>();
  const isFolder = (name: string) => folders.get(name) ?? folders.set(name, !!look(name)?.isDirectory()).get(name);
  const present = new Map<string, Stats>();
  for (const name of new Set(names)) {
    const stats = foldersAbove(name).every(isFolder) ? look(name) : undefined;
    if (stats && isFileOrLink(stats)) present.set(name, stats);
  }
  return present;
}

function takeOut(present: Map<string, Stats>, isLarge: (name: string, stats: Stats) => boolean): Capture["large"] {
  const large = [...present].filter(([name, stats]) => isLarge(name, stats));
  for (const [name] of large) present.delete(name);
  return new Map(large.map(([name, { size, mtimeMs }]) => [name, `${size} ${mtimeMs}`]));
}
