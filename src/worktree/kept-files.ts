import { constants, copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readJsonFile, writeJsonFile } from "../system/json-file.ts";
import type { Checkout } from "./checkout.ts";
import { providedAt, providedIn } from "./ignored-files.ts";
import { decodeName, foldersAbove, onDisk, statOf } from "./names.ts";

// No merge takes a file that git ignores, and a worktree is deleted after its merge. So such files are copied out.

const MB = 2 ** 20;
/** For one worktree, and within that for each build product. */
const LIMIT = { bytes: 20 * MB, files: 2000 };
const BUILD_LIMIT = { bytes: MB, files: 50 };
/** A folder with more files is named in their place. */
const NAMED_SINGLY = 5;

const CACHE =
  /(^|\/)(node_modules|__pycache__|.*\.egg-info|\.(git|cache|.*[_-]cache|venv|tox|nox|gradle|next|nuxt|svelte-kit|turbo|vite|yarn|pnpm-store|terraform|nyc_output|hypothesis|coverage|eslintcache|DS_Store)|.*\.(pyc|o|class|tsbuildinfo))$/;
const CACHE_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg"];
/** Below `src`, a folder of such a name more likely holds source that a broad rule has caught. */
const BUILD = /^(?!(.*\/)?src\/)(.*\/)?(dist|_?build|out|target|obj|coverage|htmlcov)$|\.log$/;

/** The ignored files that a child made. A name is a file, or a folder with its count. */
export interface KeptFiles {
  folder: string;
  /** Build products come last. */
  kept: string[];
  tooLarge: string[];
}

interface File {
  name: string;
  size: number;
}

/** Beside the folder of worktrees, with a folder for each id. */
export const keptRootOf = (worktrees: string) => join(dirname(worktrees), "kept");

export const keptFolderOf = (worktree: string) => join(keptRootOf(dirname(worktree)), basename(worktree));

const preparedOf = ({ gitDir }: Checkout) => join(gitDir, "crew-prepared.json");

/** The outermost ones. */
async function ignoredIn({ git }: Checkout): Promise<string[]> {
  const listed = await git.records(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const names = new Set(listed.map((name) => name.replace(/\/$/, "")));
  return [...names].filter((name) => !foldersAbove(name).some((folder) => names.has(folder)));
}

/** What is ignored at this moment came from `prepare`, and not from the child. */
export async function notePrepared(child: Checkout): Promise<void> {
  writeJsonFile(preparedOf(child), await ignoredIn(child));
}

/** `inBase` gives the files that a merge takes even if they are ignored. */
export async function keepIgnoredFiles(
  child: Checkout,
  inBase: () => Promise<Map<string, unknown>>,
): Promise<KeptFiles | undefined> {
  const found = (await ignoredIn(child)).map((top) => ({ top, files: madeUnder(child, top) }));
  if (found.every(({ files }) => files.length === 0)) return undefined;
  const merged = await inBase();
  const groups = found
    .map(({ top, files }) => ({ top, isBuild: BUILD.test(top), files: files.filter(({ name }) => !merged.has(name)) }))
    .sort((a, b) => Number(a.isBuild) - Number(b.isBuild) || sizeOf(a.files) - sizeOf(b.files));
  const result: KeptFiles = { folder: keptFolderOf(child.root), kept: [], tooLarge: [] };
  const room = { ...LIMIT };
  for (const { top, isBuild, files } of groups) {
    if (isBuild && (files.length > BUILD_LIMIT.files || sizeOf(files) > BUILD_LIMIT.bytes)) continue;
    let count = 0;
    for (const { name, size } of files.sort((a, b) => a.size - b.size)) {
      if (size > room.bytes || room.files === 0) break;
      copy(child.root, result.folder, name);
      room.bytes -= size;
      room.files--;
      count++;
    }
    result.kept.push(...named(top, files.slice(0, count)));
    result.tooLarge.push(...named(top, files.slice(count)));
  }
  return result.kept.length + result.tooLarge.length > 0 ? result : undefined;
}

const sizeOf = (files: File[]) => files.reduce((sum, { size }) => sum + size, 0);

function named(top: string, files: File[]): string[] {
  if (files.length > NAMED_SINGLY) return [`${decodeName(top)}/ (${files.length} files)`];
  return files.map(({ name }) => decodeName(name)).sort();
}

/** The files at or below `top`, without caches and without those that the child was given and left as they were. */
function madeUnder(child: Checkout, top: string): File[] {
  if ([...foldersAbove(top), top].some((name) => CACHE.test(name))) return [];
  const prepared = readJsonFile(preparedOf(child)) as string[] | undefined;
  const given = new Set([...providedIn(child), ...(prepared ?? [])]);
  const givenAt = Math.max(providedAt(child), prepared ? statSync(preparedOf(child)).mtimeMs : 0);
  const walk = (name: string): File[] => {
    const stats = CACHE.test(name) ? undefined : statOf(child.root, name);
    if (stats?.isFile()) {
      const isGiven = stats.mtimeMs <= givenAt && [...foldersAbove(name), name].some((at) => given.has(at));
      return isGiven ? [] : [{ name, size: stats.size }];
    }
    if (!stats?.isDirectory() || CACHE_MARKS.some((mark) => existsSync(onDisk(child.root, `${name}/${mark}`))))
      return [];
    return readdirSync(onDisk(child.root, name), "latin1").flatMap((entry) => walk(`${name}/${entry}`));
  };
  return walk(top);
}

function copy(from: string, to: string, name: string): void {
  mkdirSync(to, { recursive: true, mode: 0o700 });
  // An earlier copy may be read-only, or have a file where a folder now is.
  for (const above of foldersAbove(name)) if (statOf(to, above)?.isFile()) rmSync(onDisk(to, above));
  rmSync(onDisk(to, name), { recursive: true, force: true });
  mkdirSync(onDisk(to, foldersAbove(name).at(-1) ?? "."), { recursive: true });
  copyFileSync(onDisk(from, name), onDisk(to, name), constants.COPYFILE_FICLONE);
}
