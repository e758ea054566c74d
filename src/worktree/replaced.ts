import { copyFileSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join, posix } from "node:path";
import type { Git } from "../system/git.ts";
import type { Checkout } from "./checkout.ts";
import { decodeName, isFileOrLink, onDisk, statOf } from "./names.ts";
import { changesBetween, SUBMODULE, type TreeEntry } from "./trees.ts";

/** Copies of files as they were before the resolution of a conflict replaced lines in them. */
export interface Replaced {
  folder: string;
  files: string[];
}

/**
 * A rebase puts the parent's changes (`unrebased` to `base`) into the child's hands, where no merge protects them. This
 * copies each of the parent's files from which the child's work (`base` to `next`) drops a line that came that way.
 */
export async function keepReplaced(
  parent: Checkout,
  id: string,
  { unrebased, base, next }: Record<"unrebased" | "base" | "next", string>,
): Promise<Replaced | undefined> {
  const { root, store, commonDir } = parent;
  const brought = new Map((await changesBetween(store, unrebased, base)).map((change) => [change.name, change]));
  // Outside the crew's own folder, since these may be the only copies and nothing of ours may delete them.
  const folder = join(commonDir, "crew-replaced", `${id}-${base.slice(0, 7)}`);
  const files: string[] = [];
  for (const { name, before, after } of await changesBetween(store, base, next)) {
    const stats = brought.has(name) ? statOf(root, name) : undefined;
    if (!isFileOrLink(stats)) continue;
    const counts = (entry?: TreeEntry) => lineCounts(store, entry);
    const [old, parents, childs] = await Promise.all([
      counts(brought.get(name)?.before),
      counts(before),
      counts(after),
    ]);
    const isDropped = ([line, count]: [string, number]) =>
      count > (old.get(line) ?? 0) && count > (childs.get(line) ?? 0);
    if (![...parents].some(isDropped)) continue;
    const [file, copy] = [onDisk(root, name), onDisk(folder, name)];
    mkdirSync(onDisk(folder, posix.dirname(name)), { recursive: true, mode: 0o700 });
    rmSync(copy, { force: true });
    if (stats?.isFile()) copyFileSync(file, copy);
    else symlinkSync(readlinkSync(file, "buffer"), copy);
    files.push(decodeName(name));
  }
  return files.length > 0 ? { folder, files } : undefined;
}

async function lineCounts(git: Git, entry?: TreeEntry): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  if (!entry || entry.mode === SUBMODULE) return counts;
  for (const line of (await git.run(["cat-file", "blob", entry.object])).split("\n"))
    counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

export function describeReplaced({ folder, files }: Replaced): string {
  const rest = files.length > 20 ? ` and ${files.length - 20} more` : "";
  return `The resolution replaced changes made since the subagent began, in ${files.slice(0, 20).join(", ")}${rest}. The replaced versions are kept in ${folder}`;
}
