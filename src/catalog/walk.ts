import { type Dirent, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { sep } from "node:path";

const MAX_WALKED = 20_000;
const MAX_DEPTH = 10;

export interface Visitor {
  file(path: string, name: string): void;
  /** Returns whether to go in. */
  folder(path: string, name: string): boolean;
  fault(path: string, error: unknown): void;
}

/** Visits what is under `root` by name, folders first. Links are followed, each folder once. Hidden names are left out. */
export function walk(root: string, visitor: Visitor): void {
  const seen = new Set<string>();
  let left = MAX_WALKED;

  function enter(folder: string, real: string, depth: number): void {
    if (seen.has(real)) return;
    seen.add(real);
    if (depth > MAX_DEPTH) throw new Error(`it is more than ${MAX_DEPTH} folders deep`);
    const entries = readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    if (entries.length > left) throw new Error(`it brings the count of files past the limit of ${MAX_WALKED}`);
    left -= entries.length;
    const files: Dirent[] = [];
    for (const entry of entries) {
      const path = folder + sep + entry.name;
      try {
        const isLink = entry.isSymbolicLink();
        const kind: Dirent | Stats = isLink ? targetOf(path) : entry;
        const target = isLink && kind.isDirectory() ? realpathSync(path) : real + sep + entry.name;
        if (!kind.isDirectory()) files.push(entry);
        // A link to a folder above would bring in all of its neighbours.
        else if (
          !`${real}${sep}`.startsWith(target.endsWith(sep) ? target : target + sep) &&
          visitor.folder(path, entry.name)
        )
          enter(path, target, depth + 1);
      } catch (error) {
        visitor.fault(path, error);
      }
    }
    for (const { name } of files) visitor.file(folder + sep + name, name);
  }

  try {
    if (statSync(root, { throwIfNoEntry: false })?.isDirectory()) enter(root, realpathSync(root), 0);
  } catch (error) {
    visitor.fault(root, error);
  }
}

function targetOf(link: string): Stats {
  try {
    return statSync(link);
  } catch (error) {
    const isLoop = (error as NodeJS.ErrnoException).code === "ELOOP";
    throw new Error(isLoop ? "it is a link that leads back to itself" : "it is a link that leads nowhere");
  }
}
