import { GUARD_NAME, PACKAGE_NAME } from "../../cline/files/package.ts";
import { clip } from "../../text/clip.ts";
import { type Observation, warning } from "../check.ts";
import type { Load } from "../probe/protocol.ts";
import { some } from "../wording.ts";

export type PluginEntry = Load & { path: string };

/** What goes wrong between entries that each load. `entries` are in Cline's order. */
export function clashes(entries: readonly PluginEntry[]): Observation[] {
  const byName = groups(entries, ({ name }) => (name ? [name] : []));
  const twins = [...byName].flatMap(([name, copies]) => {
    if (copies.length < 2 || (name === GUARD_NAME && (byName.get(PACKAGE_NAME)?.length ?? 0) > 1)) return [];
    const paths = copies.map(({ path }) => path);
    return warning(
      `${clip(name, 100)} is installed ${copies.length} times`,
      `Cline starts every copy, and keeps only the last: ${some(paths)}.`,
      name === PACKAGE_NAME
        ? "Keep one. `crew uninstall` removes the copy of `crew install` (with --project, the workspace's), and `cline plugin uninstall` the other."
        : "Remove all but one, or give them different names.",
    );
  });
  const kept = [...byName.values()].flatMap((copies) => copies.slice(-1));
  const shared = (["tools", "commands"] as const).flatMap((kind) =>
    [...groups(kept, ({ registered }) => registered?.[kind] ?? [])]
      .filter(([, owners]) => owners.length > 1)
      .map(([name, owners]) =>
        warning(
          `${owners.length} ${kind} are named ${clip(name, 100)}`,
          `Only one can be called. They come from ${some(owners.map(({ path }) => path))}.`,
          "Rename all but one.",
        ),
      ),
  );
  return [...twins, ...shared];
}

function groups(entries: readonly PluginEntry[], keysOf: (entry: PluginEntry) => string[]): Map<string, PluginEntry[]> {
  const all = new Map<string, PluginEntry[]>();
  for (const entry of entries) for (const key of keysOf(entry)) all.set(key, [...(all.get(key) ?? []), entry]);
  return all;
}
