import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { join, sep } from "node:path";
import { sha256 } from "../system/builtin.ts";
import { isFolder } from "../system/read-file.ts";
import { digestOf, fromRoot } from "./trust.ts";

/** Cline keeps what it has transpiled here, so it changes at every first load. */
const CACHE = `${sep}node_modules${sep}.cache`;

/** What a project's `.cline/plugins` holds, with one digest of it all. Nothing where it is absent or empty. */
export function projectPlugins(root: string): { names: string[]; digest: string } | undefined {
  const folder = join(root, ".cline", "plugins");
  const names = isFolder(folder) ? readdirSync(folder).sort() : [];
  if (names.length === 0) return undefined;

  function digestsUnder(path: string): string[][] {
    const stats = lstatSync(path);
    if (!stats.isDirectory())
      return [[fromRoot(folder, path), stats.isSymbolicLink() ? `link ${readlinkSync(path)}` : digestOf(path)]];
    if (path.endsWith(CACHE) || path.endsWith(`${sep}.git`)) return [];
    return readdirSync(path)
      .sort()
      .flatMap((name) => digestsUnder(join(path, name)));
  }
  return { names, digest: sha256(JSON.stringify(names.flatMap((name) => digestsUnder(join(folder, name))))) };
}
