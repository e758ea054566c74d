import { copyFile, stat, utimes } from "node:fs/promises";
import { isMissing } from "../system/errors.ts";
import { type Git, nulEnded } from "../system/git.ts";
import type { Checkout } from "./checkout.ts";
import { chooseLeftOut } from "./large-files.ts";
import { foldersAbove, isFileOrLink, statOf } from "./names.ts";
import { withUserStore } from "./objects.ts";
import { SUBMODULE, stage, type TreeChange, type TreeEntry } from "./trees.ts";

/** A checkout's files at one moment. It lasts as long as the hold on the checkout. */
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
  /** The user's untracked files that are too large to copy. They are there, but not in `tree`. */
  leftOut: string[];
}

interface SnapshotOptions {
  /** Files that count even if they are now ignored. Otherwise a new ignore rule would look like a deletion. */
  known?: Map<string, unknown>;
  /** Files and folders that do not count, even if they were staged. */
  provided?: string[];
  withStagedTree?: boolean;
}

export async function takeSnapshot(checkout: Checkout, options: SnapshotOptions = {}): Promise<Snapshot> {
  const { known = new Map(), withStagedTree } = options;
  const { root } = checkout;
  const git = checkout.git.with({ GIT_INDEX_FILE: await copyOfIndex(checkout) });
  const { staged, unmerged, hidden, stale } = await readIndex(git);
  const provided = new Set(options.provided);
  const isProvided = (name: string) =>
    provided.size > 0 && !known.has(name) && [...foldersAbove(name), name].some((at) => provided.has(at));

  await stage(git, [...unmerged.values()]);
  // It becomes a child's index, which the user's git must be able to read.
  const stagedTree = withStagedTree ? await withUserStore(git).line(["write-tree"]) : undefined;

  const submodules = new Map<string, string>();
  const restaged: TreeChange[] = [];
  for (const [name, entry] of staged) {
    if (entry.mode === SUBMODULE) submodules.set(name, entry.object);
    if (isProvided(name)) restaged.push({ name, before: entry });
  }
  for (const [name, isSparse] of hidden) {
    if ((isSparse && !statOf(root, name)) || isProvided(name)) continue;
    restaged.push({ name, after: staged.get(name) });
    stale.add(name);
  }
  for (const name of known.keys()) if (!staged.has(name)) stale.add(name);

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
  const untracked = present.filter((name) => !staged.has(name) && !known.has(name));
  const leftOut = chooseLeftOut(checkout, untracked, staged.keys());
  present = present.filter((name) => !leftOut.has(name));
  await stage(git, restaged);
  if (present.length > 0)
    await git.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input: nulEnded(present) });
  const isAsStaged = restaged.length + present.length === 0;
  const tree = stagedTree && isAsStaged ? stagedTree : await git.line(["write-tree"]);
  return { tree, git, stagedTree, submodules, nested, leftOut: [...leftOut] };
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

async function readIndex(git: Git) {
  const staged = new Map<string, TreeEntry>();
  /** Each conflict of a merge in progress, settled for "our" side. */
  const unmerged = new Map<string, TreeChange>();
  /** Files that git was told not to look at, and whether they may be absent by design. */
  const hidden = new Map<string, boolean>();
  const stale = new Set<string>();
  const listing = ["ls-files", "-z", "-v", "--stage", "--modified", "--others", "--exclude-standard"];
  for (const record of await git.records(listing)) {
    const tag = record.charAt(0);
    if (tag === "?") {
      stale.add(record.slice(2).replace(/\/$/, ""));
      continue;
    }
    const tab = record.indexOf("\t");
    const name = record.slice(tab + 1);
    const [mode = "", object = "", side] = record.slice(2, tab).split(" ");
    const entry = { mode, object };
    staged.set(name, entry);
    if (side !== "0")
      unmerged.set(name, { name, before: entry, after: side === "2" ? entry : unmerged.get(name)?.after });
    if ("hSs".includes(tag)) hidden.set(name, tag !== "h");
    else if (tag !== "H") stale.add(name);
  }
  return { staged, unmerged, hidden, stale };
}
