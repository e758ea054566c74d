import { constants, existsSync, readFileSync, statSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, readlink, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, normalize, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { pathWithin } from "../system/path-within.ts";
import { isFolder } from "../system/read-file.ts";
import type { Checkout } from "./checkout.ts";
import { leftOutOf } from "./large-files.ts";
import { copyTree, linkTo } from "./link.ts";
import { decodeName, encodeName, foldersAbove, isFileOrLink, statOf } from "./names.ts";
import { isVirtualEnvironment, layerEnvironment } from "./python.ts";
import { Relocation, recordOrigin } from "./relocation.ts";

/** Globs of paths that are git-ignored or too large for a snapshot, relative to the repository. A path that both name is copied. */
export interface IgnoredFiles {
  link: string[];
  copy: string[];
}

/** Tools' caches in node_modules, and package managers' stores with their records. Each worktree makes its own. */
const UNSHARED = /^\.(cache|vite|vite-temp|tmp|pnpm.*|modules\.yaml|package-lock\.json|store|bun|deno|staging)$/;
/** An editable Python install may keep its metadata beside the sources, and its console scripts read it. */
const EGG_INFO = "**/*.egg-info";
const MAX_SHIM_BYTES = 20_000;

const listOf = (child: Checkout) => join(child.gitDir, "crew-furnished.json");

export function providedIn(child: Checkout): string[] {
  return JSON.parse(readFileSync(listOf(child), "utf8"));
}

export const providedAt = (child: Checkout) => statSync(listOf(child)).mtimeMs;

export async function provideIgnoredFiles(
  parent: Checkout,
  child: Checkout,
  { link, copy }: IgnoredFiles,
  platform = process.platform,
): Promise<void> {
  let ignored =
    link.length + copy.length > 0 ? [...(await ignoredIn(parent)), ...leftOutOf(parent).map(decodeName)] : [];
  const provided: string[] = [];
  const linker = new Linker(parent.root, child.root, platform);
  const place = async (path: string, make: () => Promise<void>) => {
    const name = encodeName(path);
    const isTaken = statOf(child.root, name) || foldersAbove(name).some((at) => isFileOrLink(statOf(child.root, at)));
    if (isTaken) return;
    await mkdir(dirname(join(child.root, path)), { recursive: true });
    await make();
    provided.push(name);
  };
  recordOrigin(child.root, parent.root);
  const relocation = new Relocation({ repo: parent.root, path: child.root }, parent.git);
  // One that ignores itself is listed by its entries.
  const environments = ignored
    .map((path) => path.replace(/\/pyvenv\.cfg$/, ""))
    .filter((path) => isVirtualEnvironment(join(parent.root, path)));
  for (const path of environments)
    await place(path, async () => layerEnvironment(join(parent.root, path), join(child.root, path), relocation));
  ignored = ignored.filter((path) => !environments.some((folder) => pathWithin(folder, path) !== undefined));
  for (const path of await matching(parent.root, ignored, [...copy, EGG_INFO])) {
    // A copy of a link would still write to the user's file.
    const source = await realpath(join(parent.root, path)).catch(() => undefined);
    if (source) await place(path, () => linker.copy(source, path));
  }
  for (const path of await matching(parent.root, ignored, link)) {
    if (!isFolder(join(parent.root, path))) await place(path, () => linker.entry(path));
    else if (provided.some((name) => name.startsWith(`${encodeName(path)}/`))) {
      await linker.folder(path);
      provided.push(encodeName(path));
    } else await place(path, () => linker.folder(path));
  }
  await linker.finish();
  await writeFile(listOf(child), JSON.stringify(provided));
}

/** The outermost ignored paths. Git does not look inside them, so a large node_modules costs nothing. */
export async function ignoredIn({ git }: Checkout): Promise<string[]> {
  const records = await git.records(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const paths = records.map((record) => decodeName(record).replace(/\/$/, ""));
  // Git also lists a folder that merely holds nothing but ignored files.
  const holders = new Set(paths.flatMap(foldersAbove));
  return paths.filter((path) => !holders.has(path));
}

/** An ignored folder is searched only for a glob that spells the way into it. */
export async function matching(root: string, ignored: string[], written: string[]): Promise<string[]> {
  const globs = written.map((glob) => glob.trim().replace(/^\.?\/|\/$/g, "")).filter(Boolean);
  if (globs.length === 0) return [];
  const matches = picomatch(globs, { dot: true });
  const ways = globs.flatMap(foldersAbove).filter((way) => way && !way.startsWith("**"));
  const leadsOn = picomatch(ways, { dot: true });
  const found: string[] = [];
  const visit = async (path: string) => {
    if ([...foldersAbove(path), path].some((at) => matches(at))) found.push(path);
    else if (leadsOn(path) && statOf(root, encodeName(path))?.isDirectory())
      for (const entry of await readdir(join(root, path))) await visit(`${path}/${entry}`);
  };
  for (const path of ignored) await visit(path);
  return found;
}

/** Makes real folders of links, so that a rule such as `node_modules/` still matches and new entries stay here. */
class Linker {
  readonly #from: string;
  readonly #to: string;
  readonly #platform: NodeJS.Platform;
  readonly #links = new Set<string>();

  constructor(from: string, to: string, platform: NodeJS.Platform) {
    this.#from = from;
    this.#to = to;
    this.#platform = platform;
  }

  copy(source: string, path: string): Promise<void> {
    return copyTree(source, join(this.#to, path), this.#platform, (link) => this.#links.add(relative(this.#to, link)));
  }

  async folder(path: string): Promise<void> {
    const isPackages = basename(path) === "node_modules";
    await mkdir(join(this.#to, path), { recursive: true });
    const copied = new Set(await readdir(join(this.#to, path)));
    const entries = await readdir(join(this.#from, path), { withFileTypes: true });
    await Promise.all(
      entries.map(async (entry) => {
        const inner = `${path}/${entry.name}`;
        if (isPackages && UNSHARED.test(entry.name)) return;
        if (isPackages && entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) return this.folder(inner);
        if (copied.has(entry.name)) return;
        if (entry.isSymbolicLink()) this.#links.add(normalize(inner));
        else if (entry.isFile() && /(^|\/)node_modules(\/\.bin)?$/.test(path)) await this.#ownFile(inner);
        else await this.entry(inner);
      }),
    );
  }

  /** An install rewrites these in place: its records, and the scripts that start packages' programs. */
  async #ownFile(path: string): Promise<void> {
    const [source, copy] = [join(this.#from, path), join(this.#to, path)];
    const { size, mode } = await stat(source);
    if (size > MAX_SHIM_BYTES) return copyFile(source, copy, constants.COPYFILE_FICLONE);
    const text = await readFile(source, "latin1");
    // The worktree has no store of pnpm's.
    const shared = (_: string, store: string) => encodeName(resolve(dirname(source), store));
    await writeFile(copy, text.replace(/\$basedir\/([./\w-]*\.pnpm)(?=\/)/g, shared), { encoding: "latin1", mode });
  }

  entry(path: string): Promise<void> {
    return linkTo(join(this.#from, path), join(this.#to, path), this.#platform);
  }

  /** A link to another place in the repository, such as a workspace package, leads to the child's version of it. */
  async finish(): Promise<void> {
    const relink = async (path: string) => {
      const source = join(this.#from, path);
      const target = await realpath(source).catch(async () => resolve(dirname(source), await readlink(source)));
      const inRepo = pathWithin(this.#from, target);
      // The program of a workspace package may have yet to be built here.
      const isOwnProgram = basename(dirname(path)) === ".bin" && !inRepo?.includes("node_modules");
      const isShared = inRepo === undefined || !(isOwnProgram || existsSync(join(this.#to, inRepo)));
      await linkTo(isShared ? target : join(this.#to, inRepo), join(this.#to, path), this.#platform);
    };
    await Promise.all([...this.#links].map(relink));
  }
}
