import { basename, join } from "node:path";
import { readJsonFile, writeJsonFile } from "../system/json-file.ts";
import type { Checkout } from "./checkout.ts";
import { foldersAbove, statOf } from "./names.ts";
import { privateFolderOf } from "./objects.ts";

const MB = 1024 * 1024;
/** The most that a snapshot takes of one untracked file, and of all those that no earlier snapshot has seen. */
const LIMITS = { file: 10 * MB, total: 50 * MB };

/** For each untracked file of the last snapshot, whether it was left out. */
type Choices = [name: string, isLeftOut: boolean][];

export const choicesFolderOf = (checkout: Checkout) => join(privateFolderOf(checkout), "untracked");

const choicesOf = (checkout: Checkout) => join(choicesFolderOf(checkout), `${basename(checkout.gitDir)}.json`);

const readChoices = (checkout: Checkout) => new Map(readJsonFile(choicesOf(checkout)) as Choices | undefined);

/** The untracked files that the last snapshot of this checkout left out. */
export const leftOutOf = (checkout: Checkout) =>
  [...readChoices(checkout)].filter(([, is]) => is).map(([name]) => name);

/**
 * Which of the user's untracked files are too large to copy. A choice stands for as long as the file is there, since a
 * file that came and went with its size would read as added or deleted between two snapshots.
 */
export function chooseLeftOut(checkout: Checkout, untracked: string[], tracked: Iterable<string>): Set<string> {
  // What a child has made is its work, whatever its size.
  if (checkout.isOurs) return new Set();
  const choices = readChoices(checkout);
  const unseen = untracked.filter((name) => !choices.has(name));
  const gone = [...choices.keys()].filter((name) => !statOf(checkout.root, name));
  const tooLarge = pastLimits(checkout.root, unseen, tracked);
  for (const name of gone) choices.delete(name);
  for (const name of unseen) choices.set(name, tooLarge.has(name));
  if (unseen.length + gone.length > 0) writeJsonFile(choicesOf(checkout), [...choices]);
  return new Set(untracked.filter((name) => choices.get(name)));
}

/** Past the total, the largest untracked folders go whole, so that data goes and the source beside it stays. */
function pastLimits(root: string, names: string[], tracked: Iterable<string>): Set<string> {
  const files = names.map((name) => ({ name, size: statOf(root, name)?.size ?? 0 }));
  const past = new Set(files.filter(({ size }) => size > LIMITS.file).map(({ name }) => name));
  const rest = files.filter(({ name }) => !past.has(name));
  let total = rest.reduce((sum, { size }) => sum + size, 0);
  if (total <= LIMITS.total) return past;
  const trackedFolders = new Set([...tracked].flatMap(foldersAbove));
  const groups = new Map<string, { size: number; names: string[] }>();
  for (const { name, size } of rest) {
    const top = foldersAbove(name).find((folder) => !trackedFolders.has(folder)) ?? name;
    const group = groups.get(top) ?? { size: 0, names: [] };
    group.size += size;
    group.names.push(name);
    groups.set(top, group);
  }
  for (const group of [...groups.values()].sort((a, b) => b.size - a.size)) {
    if (total <= LIMITS.total) break;
    total -= group.size;
    for (const name of group.names) past.add(name);
  }
  return past;
}
