import { copyFile, stat, utimes } from "node:fs/promises";
import { isMissing } from "../system/errors.ts";
import { type Git, nulEnded } from "../system/git.ts";
import type { Checkout } from "./checkout.ts";
import { IndexListing } from "./index-listing.ts";
import { chooseLeftOut } from "./large-files.ts";
import { foldersAbove, isFileOrLink, statOf } from "./names.ts";
import { withUserStore } from "./objects.ts";
import { SUBMODULE, stage, type TreeChange } from "./trees.ts";

/** A checkout's files at one moment, without the user's large untracked ones. It lasts as long as the hold on the checkout. */
export interface Snapshot {
  tree: string;
  /** Git with a private index that holds `tree`. */
  git: Git;
  /** Only where it was asked for. */
  stagedTree?: string;
  /** The commit that the index has for each submodule. Their files are not in `tree`. */
  submodules: Map<string, string>;
  /** Other repositories inside the checkout, which are not in `tree` at all. */
  nested: string[];
}

interface SnapshotOptions {
  /** Files that count even if they are now ignored. Otherwise a new ignore rule would look like a deletion. */
  known?: Map<string, unknown>;
  /** A tree, all of whose files are known. */
  base?: string;
  /** Files and folders that do not count, even if they were staged. */
  provided?: string[];
  withStagedTree?: boolean;
}

export async function takeSnapshot(checkout: Checkout, options: SnapshotOptions = {}): Promise<Snapshot> {
  const { known = new Map(), base, withStagedTree } = options;
  const { root } = checkout;
  const git = checkout.git.with({ GIT_INDEX_FILE: await copyOfIndex(checkout) });
  const [staged, sinceBase] = await Promise.all([IndexListing.read(git), stagedSince(git, base)]);
  const { unmerged, hidden, stale, submodules } = staged;
  const isKnown = (name: string) =>
    known.has(name) || sinceBase.deleted.has(name) || (!!base && !sinceBase.added.has(name) && !!staged.get(name));
  const provided = new Set(options.provided);
  const isProvided = (name: string) =>
    provided.size > 0 && [...foldersAbove(name), name].some((at) => provided.has(at)) && !isKnown(name);

  await stage(git, [...unmerged.values()]);
  // It becomes a child's index, which the user's git must be able to read.
  const stagedTree = withStagedTree ? await withUserStore(git).line(["write-tree"]) : undefined;

  const restaged: TreeChange[] = [];
  if (provided.size > 0)
    for (const name of base ? sinceBase.added : staged.names())
      if (isProvided(name)) restaged.push({ name, before: staged.get(name) });
  for (const [name, isSparse] of hidden) {
    if ((isSparse && !statOf(root, name)) || isProvided(name)) continue;
    restaged.push({ name, after: staged.get(name) });
    stale.add(name);
  }
  for (const name of [...known.keys(), ...sinceBase.deleted]) if (!staged.get(name)) stale.add(name);

  const nested: string[] = [];
  let present: string[] = [];
  for (const name of stale) {
    if (isProvided(name)) continue;
    const before = staged.get(name);
    if (isFileOrLink(statOf(root, name))) present.push(name);
    else if (before?.mode !== SUBMODULE) {
      if (before) restaged.push({ name, before });
      if (statOf(root, `${name}/.git`)) nested.push(name);
    }
  }
  const untracked = present.filter((name) => !staged.get(name) && !isKnown(name));
  const leftOut = chooseLeftOut(checkout, untracked, staged.names());
  present = present.filter((name) => !leftOut.has(name));
  await stage(git, restaged);
  if (present.length > 0)
    await git.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input: nulEnded(present) });
  const isAsStaged = restaged.length + present.length === 0;
  const tree = stagedTree && isAsStaged ? stagedTree : await git.line(["write-tree"]);
  return { tree, git, stagedTree, submodules, nested };
}

/** The names that only the index has, and those that only `base` has. Git skips the folders that are alike. */
async function stagedSince(git: Git, base?: string): Promise<{ added: Set<string>; deleted: Set<string> }> {
  const flags = ["--cached", "-z", "--name-status", "--no-renames", "--ignore-submodules=none", "--diff-filter=AD"];
  const records = base ? await git.records(["diff-index", ...flags, base, "--"]) : [];
  const named = (letter: string) => new Set(records.filter((_, at) => at % 2 === 1 && records[at - 1] === letter));
  return { added: named("A"), deleted: named("D") };
}

export async function copyOfIndex(checkout: Checkout, index = `${checkout.gitDir}/index`): Promise<string> {
  const copy = checkout.scratchPath();
  try {
    const written = Math.floor((await stat(index)).mtimeMs / 1000);
    await copyFile(index, copy);
    // Git reads the files that are as new as the index. A newer copy would make it miss an edit of that moment.
    await utimes(copy, written, written);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  return copy;
}
