import { type Dirent, readdirSync } from "node:fs";
import { absolute, exists, native } from "./paths.ts";
import { askGit } from "./repository.ts";
import { wildcard } from "./wildcard.ts";

const MAX_WALKED = 5_000;
const MAX_MATCHES = 2_000;

/** Folders and files that a build or an install makes again. */
const DERIVED =
  /^(node_modules|dist|build|out|target|coverage|vendor|venv|tmp|__pycache__|\.(venv|next|nuxt|turbo|cache|tox|gradle|\w+_cache))$|\.(log|pyc|o|tsbuildinfo)$|[-.]lock(\.\w+)?$/;

export const isDerived = (name: string): boolean => DERIVED.test(name);

export function folderEntriesOf(folder: string): Dirent[] {
  try {
    return exists(folder) ? readdirSync(native(folder), { withFileTypes: true }) : [];
  } catch {
    return [];
  }
}

export interface FolderEntry {
  /** From the root of the walk. */
  path: string;
  name: string;
  depth: number;
  isFolder: boolean;
}

/** Visits what lies under `root`, nearest first. `visit` says whether to enter a folder. False: it gave up. */
export function walk(root: string, visit: (entry: FolderEntry) => boolean): boolean {
  const queue = [{ prefix: "", depth: 1 }];
  let seen = 0;
  for (const { prefix, depth } of queue) {
    for (const found of folderEntriesOf(`${root}/${prefix}`)) {
      if (++seen > MAX_WALKED) return false;
      const entry = { path: prefix + found.name, name: found.name, depth, isFolder: found.isDirectory() };
      if (visit(entry) && entry.isFolder) queue.push({ prefix: `${entry.path}/`, depth: depth + 1 });
    }
  }
  return true;
}

/** The files under `root`, from there, without generated folders. In a large tree: the nearest, and those that git lists. */
export function filesUnder(root: string): string[] {
  const files: string[] = [];
  const isWhole = walk(root, ({ path, name, isFolder }) => {
    if (!isFolder) files.push(path);
    return name !== ".git" && !isDerived(name);
  });
  return isWhole ? files : files.concat(askGit(root, "ls-files", "-z", "-co", "--exclude-standard"));
}

/** Tells whether `root` has a file whose path fits. It lists them at the first question. */
export function fileFinder(root: string): (path: RegExp) => boolean {
  let files: string[] | undefined;
  const answers = new Map<string, boolean>();
  return (path) => {
    files ??= filesUnder(root);
    if (!answers.has(path.source))
      answers.set(
        path.source,
        files.some((file) => path.test(file)),
      );
    return answers.get(path.source) === true;
  };
}

/** The paths that a glob stands for, spelt as the shell would spell them. */
export function expandGlob(pattern: string, cwd: string, matchesHidden: boolean, spend: () => void): string[] {
  const segments = pattern.split("/");
  let found = [""];
  for (const [index, segment] of segments.entries()) {
    const slash = index < segments.length - 1 ? "/" : "";
    if (!/[*?[(]/.test(segment.replace(/\\./g, ""))) {
      found = found.map((prefix) => prefix + segment.replace(/\\(.)/g, "$1") + slash);
      continue;
    }
    const matches = wildcard(segment);
    const showsHidden = matchesHidden || segment.startsWith(".");
    found = found
      .flatMap((prefix) => {
        spend();
        return folderEntriesOf(absolute(cwd, prefix))
          .filter((entry) => !(slash && entry.isFile()) && (showsHidden || !entry.name.startsWith(".")))
          .flatMap(({ name }) => (matches(name) ? prefix + name + slash : []));
      })
      .slice(0, MAX_MATCHES);
  }
  return found.filter((path) => exists(absolute(cwd, path)));
}
