import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../system/errors.ts";
import { readJsonFile, writeJsonFile } from "../../system/json-file.ts";
import type { WorktreeChanges } from "../changes.ts";
import { type Held, heldByOperation } from "../held.ts";
import { decodeName, onDisk } from "../names.ts";
import { draftFor, Rewrite } from "../rewrite.ts";
import { mergeTrees } from "../three-way.ts";
import { changesBetween, isSame } from "../trees.ts";
import { captureFiles } from "./capture.ts";
import { netChange, statOfSteps } from "./net-change.ts";
import { tellOpenSpans } from "./open-spans.ts";
import type { FileStep, RecordStore } from "./record-store.ts";
import { type Span, updateSpans } from "./spans.ts";

export type UndoResult =
  /** `changes` is what was done to the files. `unrecorded` are the changed files that it could not reach. */
  | { outcome: "done"; changes: WorktreeChanges; unrecorded: string[] }
  | { outcome: "nothing"; unrecorded: string[] }
  | { outcome: "conflict"; files: string[] }
  | Held;

/** The files take these steps, and then the spans count as undone at that time, or as standing again. */
interface Journal {
  steps: FileStep[];
  spans: Pick<Span, "runId" | "from" | "to">[];
  undoneAt?: number;
}

const journalOf = (store: RecordStore) => join(store.folder, `${store.key}.undo.json`);

const shown = (names: string[]) => [...new Set(names)].map(decodeName).sort();

/** Takes the spans' changes out of the files, or with `redo` puts them back. All or nothing, and the index stays. */
export async function undoSpans(store: RecordStore, spans: Span[], redo: boolean): Promise<UndoResult> {
  const net = await netChange(store, spans);
  const unrecorded = shown(net.unrecorded);
  if (net.steps.length === 0) return { outcome: "nothing", unrecorded };
  const hold = await heldByOperation(store.checkout);
  if (hold) return hold;
  const wanted = redo
    ? net.steps
    : net.steps.map(({ name, before, after }) => ({ name, before: after, after: before }));
  const { steps, conflicts } = await overPresentFiles(store, wanted);
  if (net.entangled.length + conflicts.length > 0)
    return { outcome: "conflict", files: shown([...net.entangled, ...conflicts]) };
  const marks = spans.map(({ runId, from, to }) => ({ runId, from, to }));
  const changes = await statOfSteps(store, steps);
  const obstacles = await write(store, { steps, spans: marks, undoneAt: redo ? undefined : Date.now() });
  return obstacles.length > 0
    ? { outcome: "conflict", files: shown(obstacles) }
    : { outcome: "done", changes, unrecorded };
}

/** Finishes what a killed process began. Where an edit since is in the way, the spans stay as they were. */
export async function finishUndo(store: RecordStore): Promise<void> {
  const journal = readJsonFile(journalOf(store)) as Journal | undefined;
  if (!journal) return;
  for (const { name } of journal.steps) if (existsSync(draftFor(store.root, name))) rmSync(draftFor(store.root, name));
  const { steps, conflicts } = await overPresentFiles(store, journal.steps);
  const obstacles = await write(store, { ...journal, steps, spans: conflicts.length > 0 ? [] : journal.spans });
  if (obstacles.length > 0) rmSync(journalOf(store), { force: true });
}

/** The steps that bring the `wanted` changes to the files as they are now, by a three-way merge. */
async function overPresentFiles(store: RecordStore, wanted: FileStep[]) {
  const names = wanted.map(({ name }) => name);
  const now = await captureFiles(store, names);
  const tooLarge = [...now.large.keys()];
  const present = await store.treeOf(now.files);
  const [base, child] = await Promise.all([store.sideOf(wanted, "before"), store.sideOf(wanted, "after")]);
  const merged = await mergeTrees(store.borrowing, base, { child, parent: present });
  const conflicts = [...tooLarge, ...merged.conflicts];
  const byName = new Map(wanted.map((step) => [step.name, step]));
  const steps = (await changesBetween(store.borrowing, present, merged.tree))
    .filter(({ name }) => !conflicts.includes(name.replace(/~[0-9a-f]{40,}$/, "")))
    .map(({ name, after }): FileStep => {
      const [before, aim] = [now.files.get(name), byName.get(name)];
      // Permissions that the user has set since are theirs.
      const isAsLeft = !before || before.mode !== after?.mode || before.permissions === aim?.before?.permissions;
      const permissions = isAsLeft && after?.mode === aim?.after?.mode ? aim?.after?.permissions : undefined;
      return { name, before, after: after && { ...after, permissions } };
    });
  return { steps, conflicts };
}

/** Returns the names that were in the way, if any. */
async function write(store: RecordStore, journal: Journal): Promise<string[]> {
  const { steps, spans, undoneAt } = journal;
  const exact = { root: store.root, git: store.borrowing, scratchPath: () => store.scratchPath() };
  // It notes each file now, and writes none that changes after this.
  const rewrite = new Rewrite(exact, steps);
  const now = await captureFiles(
    store,
    steps.map(({ name }) => name),
  );
  await rewrite.checkOut(await store.sideOf(steps, "after"));
  const edited = steps.flatMap(({ name, before }) => (isSame(before, now.files.get(name)) ? [] : name));
  const obstacles = [...edited, ...rewrite.inTheWay()];
  if (obstacles.length > 0) return obstacles;
  for (const { name, after } of steps)
    if (after?.permissions) chmodSync(onDisk(rewrite.prepared, name), after.permissions);

  writeJsonFile(journalOf(store), journal);
  try {
    const slippedIn = await rewrite.perform(() => {});
    if (slippedIn !== undefined) return [slippedIn];
    for (const { name, before, after } of steps)
      if (before && after?.permissions) chmodSync(onDisk(store.root, name), after.permissions);
    tellOpenSpans(store, steps);
    const isMeant = (span: Span) =>
      spans.some((it) => it.runId === span.runId && it.from === span.from && it.to === span.to);
    for (const runId of new Set(spans.map((span) => span.runId)))
      updateSpans(store, runId, (all) => all.map((span) => (isMeant(span) ? { ...span, undoneAt } : span)));
    return [];
  } catch (error) {
    throw new Error(`The undo could not write to ${store.root}: ${messageOf(error)}.`, { cause: error });
  } finally {
    rmSync(journalOf(store), { force: true });
  }
}
