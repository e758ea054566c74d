import { existsSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../system/errors.ts";
import { readJsonFile, writeJsonFile } from "../system/json-file.ts";
import type { Checkout } from "./checkout.ts";
import { UnrecordedContent } from "./exact-bytes.ts";
import { providedIn } from "./ignored-files.ts";
import { stageTracked } from "./objects.ts";
import { recordMerge } from "./record/merge-span.ts";
import { RecordStore } from "./record/record-store.ts";
import { finishUndo } from "./record/undo.ts";
import { writeRefs } from "./refs.ts";
import { draftFor, Rewrite } from "./rewrite.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";
import { changesBetween, isSame, SUBMODULE, type TreeChange, type TreeEntry, treeEntriesOf } from "./trees.ts";

/** A checkout's files go from the tree `before` to `after`, and then `next` is the base of the worktree `id`. */
export interface Journal {
  id: string;
  kind: "merge" | "rebase";
  before: string;
  after: string;
  next: string;
  /** Set by `carryOut`. */
  source?: Pick<Checkout, "root" | "gitDir">;
}

const journalOf = (checkout: Checkout) => join(checkout.gitDir, "crew-journal.json");
/** Its length is the number of steps known to be taken. */
const progressOf = (checkout: Checkout) => join(checkout.gitDir, "crew-progress");

export const pendingIn = (checkout: Checkout) => readJsonFile(journalOf(checkout)) as Journal | undefined;

/**
 * All or nothing. Returns the names that were in the way, if any, and throws `UnrecordedContent`. `source` is the
 * checkout in which the new files were written.
 */
export async function carryOut(
  checkout: Checkout,
  snapshot: Snapshot,
  journal: Journal,
  source?: Checkout,
): Promise<string[]> {
  const { id, before, after, next } = journal;
  const steps = await changesBetween(checkout.store, before, after);
  const rewrite = new Rewrite(checkout, onFiles(steps));
  const [unrecorded] = await Promise.all([
    rewrite.prepare(after, source),
    writeRefs(checkout, id, { before, after, next }),
  ]);
  const obstacles = await rewrite.obstacles(snapshot);
  if (obstacles.length > 0) return obstacles;
  // What a filter hides in a worktree is the child's by-product, and must not stop it from resolving a conflict.
  if (unrecorded.length > 0 && journal.kind !== "rebase") throw new UnrecordedContent(unrecorded);
  const names = onFiles(steps).map(({ name }) => name);
  const forget = journal.kind === "merge" ? await recordMerge(checkout, id, names, rewrite.prepared) : undefined;
  writeFileSync(progressOf(checkout), "");
  writeJsonFile(journalOf(checkout), { ...journal, source: source && { root: source.root, gitDir: source.gitDir } });
  let edited: string | undefined;
  try {
    edited = await rewrite.perform((count) => truncateSync(progressOf(checkout), count));
  } catch (error) {
    forget?.();
    close(checkout);
    throw new Error(`The ${journal.kind} could not write to ${checkout.root}: ${messageOf(error)}.`, { cause: error });
  }
  if (edited === undefined) await conclude(checkout, journal, steps);
  else forget?.();
  close(checkout);
  return edited === undefined ? [] : [edited];
}

/**
 * Finishes what a killed process began in this checkout. A file that was edited before its turn is left alone, and
 * the base then stays, so that the next three-way merge decides.
 */
export async function finishPending(checkout: Checkout): Promise<void> {
  await finishUndo(new RecordStore(checkout));
  const journal = pendingIn(checkout);
  if (!journal) return;
  const { root, store } = checkout;
  const steps = await changesBetween(store, journal.before, journal.after);
  const taken = existsSync(progressOf(checkout)) ? statSync(progressOf(checkout)).size : 0;
  const open = onFiles(steps).slice(taken);
  for (const { name } of open) if (existsSync(draftFor(root, name))) rmSync(draftFor(root, name));
  const known = new Map(open.map((step) => [step.name, step]));
  const provided = journal.kind === "rebase" ? providedIn(checkout) : [];
  const snapshot = await takeSnapshot(checkout, { known, provided });
  const now = await treeEntriesOf(store, snapshot.tree);
  const missing = open.filter((step) => !isSame(asFile(now.get(step.name)), step.after));
  const untouched = missing.filter((step) => isSame(asFile(now.get(step.name)), step.before));
  const rewrite = new Rewrite(checkout, untouched);
  const unrecorded = await rewrite.prepare(journal.after, journal.source && checkout.sibling(journal.source));
  const isWritten =
    (unrecorded.length === 0 || journal.kind === "rebase") &&
    (await rewrite.obstacles(snapshot)).length === 0 &&
    (await rewrite.perform(() => {})) === undefined;
  if (isWritten && untouched.length === missing.length) await conclude(checkout, journal, steps);
  close(checkout);
}

async function conclude(checkout: Checkout, { id, kind, next }: Journal, steps: TreeChange[]): Promise<void> {
  // In the child's index too, so that its `git restore` does not take the parent's changes out again.
  if (kind === "rebase") await stageTracked(checkout, steps);
  await writeRefs(checkout, id, { base: next });
}

function close(checkout: Checkout): void {
  rmSync(journalOf(checkout), { force: true });
  rmSync(progressOf(checkout), { force: true });
}

const asFile = (entry?: TreeEntry) => (entry?.mode === SUBMODULE ? undefined : entry);

/** A submodule's commit is a matter for the index alone. */
function onFiles(steps: TreeChange[]): TreeChange[] {
  return steps
    .map(({ name, before, after }) => ({ name, before: asFile(before), after: asFile(after) }))
    .filter((step) => step.before || step.after);
}
