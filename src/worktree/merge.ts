import { sha256 } from "../system/builtin.ts";
import { patchBetween, summarise, type WorktreeChanges } from "./changes.ts";
import type { Checkout } from "./checkout.ts";
import { type Edit, withEdit } from "./combine.ts";
import { markedFiles, shareVersions, withNotes } from "./conflicts.ts";
import { UnrecordedContent } from "./exact-bytes.ts";
import { type Held, held, heldByBranch, heldByOperation, recordBranch } from "./held.ts";
import { carryOut } from "./journal.ts";
import { decodeName } from "./names.ts";
import { readRefs, shortRef, writeRefs } from "./refs.ts";
import { keepReplaced, type Replaced } from "./replaced.ts";
import { takeSnapshot } from "./snapshot.ts";
import { mergeTrees, sidesOver, threeWay } from "./three-way.ts";
import { untouchedSince } from "./untouched.ts";
import type { Work } from "./work.ts";

export type MergeResult =
  | { outcome: "merged"; changes: WorktreeChanges; replaced?: Replaced }
  | { outcome: "nothing" }
  | { outcome: "conflict"; files: string[] }
  | Held;

/** Both checkouts are held. */
export interface Pair {
  id: string;
  parent: Checkout;
  child: Checkout;
}

const shown = (names: string[]) => [...new Set(names)].map(decodeName).sort();

export const conflictIn = (names: string[]): MergeResult => ({ outcome: "conflict", files: shown(names) });

export interface MergeControl {
  /** A merge that has not begun to write by then changes nothing, and rejects. */
  signal?: AbortSignal;
  /** The SHA-256 of the patch that the user has read. If the work is no longer that, nothing is changed and it rejects. */
  shown?: string;
  /** Hears what will become of the parent's tree. If it throws, nothing is changed. */
  beforeWrite?(edit: Edit): void;
}

/** With `here`, it lands on whatever branch the parent is on. */
export async function mergeWork(
  { id, parent, child }: Pair,
  work: Work,
  here = false,
  { signal, shown: digest, beforeWrite }: MergeControl = {},
): Promise<MergeResult> {
  signal?.throwIfAborted();
  const { base, files } = work;
  if (digest !== undefined && digest !== sha256(await patchBetween(work.snapshot.git, base, work.snapshot.tree)))
    throw new Error("Nothing was merged, because its changes are no longer those that you saw. Read them again.");
  const repositories = files.filter((file) => file.path.endsWith("/")).map((file) => file.path);
  if (repositories.length > 0) {
    throw new Error(
      `Work in a submodule or a nested repository cannot be merged: ${repositories.join(", ")}. Nothing was changed. ` +
        `Move that work out of ${child.root}, or delete the .git of a nested repository, and merge again.`,
    );
  }
  if (files.length === 0) return { outcome: "nothing" };
  const hold = (await heldByOperation(parent)) ?? (here ? undefined : await heldByBranch(parent, id));
  if (hold) return hold;
  const next = work.snapshot.tree;
  const untouched = await untouchedSince(parent, base, next);
  const snapshot = untouched?.snapshot ?? (await takeSnapshot(parent, { base }));
  const before = snapshot.tree;
  let after = untouched?.after ?? next;
  if (!untouched && before !== base) {
    const { tree, conflicts } = await mergeTrees(snapshot.git, base, { child: next, parent: before });
    if (conflicts.length > 0) return conflictIn(conflicts);
    after = tree;
  }
  if (after === before) {
    await writeRefs(parent, id, { base: next });
    return { outcome: "nothing" };
  }
  const { unrebased } = await readRefs(child, id);
  const replaced = unrebased && (await keepReplaced(parent, id, { unrebased, base, next }));
  signal?.throwIfAborted();
  beforeWrite?.(untouched ? { before: base, after: next } : { before, after });
  try {
    const obstacles = await carryOut(parent, snapshot, { id, kind: "merge", before, after, next }, child);
    if (obstacles.length > 0) return conflictIn(obstacles);
  } catch (error) {
    if (!(error instanceof UnrecordedContent)) throw error;
    return held(error.message, `Make the change to those files yourself, as \`crew diff ${id}\` shows it.`);
  }
  if (here) await recordBranch(parent, id);
  if (unrebased) await writeRefs(child, id, { unrebased: undefined });
  return { outcome: "merged", changes: summarise(files), ...(replaced && { replaced }) };
}

/** Adds an edit to the work, and keeps whatever else was written in the worktree meanwhile. */
export async function applyEdit(id: string, child: Checkout, { base, snapshot }: Work, edit: Edit): Promise<void> {
  const before = snapshot.tree;
  const after = await withEdit(snapshot.git, before, edit);
  const obstacles = after && (await carryOut(child, snapshot, { id, kind: "rebase", before, after, next: base }));
  if (obstacles?.length === 0) return;
  const which = obstacles ? `: ${shown(obstacles).join(", ")}` : "";
  throw new Error(
    `Its work conflicts with files that were changed in ${child.root} meanwhile${which}. Take those changes back, and resume.`,
  );
}

/**
 * Moves the work onto the parent's files, or onto the tree `onto`. The child's HEAD and commits stay as they are.
 * Returns the files in conflict, and the notes beside some.
 */
export async function rebaseWork(
  { id, parent, child }: Pair,
  { base, snapshot }: Work,
  onto?: string,
): Promise<string[]> {
  const next = onto ?? (await takeSnapshot(parent, { base })).tree;
  if (next === base) return [];
  const before = snapshot.tree;
  const { unrebased = onto ? undefined : base } = await readRefs(child, id);
  await writeRefs(child, id, { unrebased });
  const sides = await sidesOver(child.store, base, { child: before, parent: next });
  // Git labels the markers with these. Any text before "-g" and an id names that commit, with no ref to publish it.
  const label = (side: keyof typeof sides) => `${shortRef(id, side)}-g${sides[side].slice(0, 12)}`;
  const merged = await threeWay(snapshot.git, { child: label("child"), parent: label("parent") });
  await shareVersions(child, id, { child: before, parent: next }, merged.conflicts);
  const marked = new Set(await markedFiles(child.store, id, next, merged.tree));
  const unmarked = merged.conflicts.filter((name) => !marked.has(name));
  const { tree: after, notes } = await withNotes(child, id, merged.tree, unmarked);
  const obstacles = await carryOut(child, snapshot, { id, kind: "rebase", before, after, next });
  if (obstacles.length > 0) {
    throw new Error(
      `The rebase would overwrite files in ${child.root} that git ignores or that are being edited: ` +
        `${shown(obstacles).join(", ")}. Nothing was changed. Move them away and rebase again.`,
    );
  }
  if (!onto) await recordBranch(parent, id);
  return shown([...marked, ...unmarked, ...notes]);
}
