import { isDeepStrictEqual } from "node:util";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import type { Environment } from "../../system/environment.ts";
import type { Held } from "../../worktree/held.ts";
import { netChange } from "../../worktree/record/net-change.ts";
import type { RecordStore } from "../../worktree/record/record-store.ts";
import { spansOf } from "../../worktree/record/spans.ts";
import { undoSpans } from "../../worktree/record/undo.ts";
import { diffstatOf, isUnmerged } from "../worktrees/run-worktree.ts";
import { familyOf, lastUndone, mayHaveChanged, shown, standing, stockOf, withSpans } from "./run-changes.ts";

export type Undo =
  /** `diffstat` is what was done to the files. `unrecorded` are the changed files that it could not reach. */
  | { outcome: "undone" | "redone"; diffstat: string[]; unrecorded: string[] }
  | { outcome: "nothing"; unrecorded: string[] }
  | { outcome: "conflict"; files: string[] }
  | Held;

/** Takes out of the files what an ended run and those below it have changed, or with `redo` puts it back. */
export async function undoRun(ledger: Ledger, runId: string, env: Environment, redo = false): Promise<Undo> {
  const run = ledger.runs.get(runId);
  refuseActive(ledger, run);
  if (run.progress.branch?.commands)
    throw new Error(
      `${runId} did not change your files. Its work is on the branch ${ledger.runs.spec(runId).branch?.name}, which git branch -D deletes.`,
    );
  if (!mayHaveChanged(ledger, run)) {
    if (run.progress.filesChanged.length === 0) return { outcome: "nothing", unrecorded: [] };
    throw new Error(
      `There is no record of what ${runId} changed. One is kept only for files in a git repository here.`,
    );
  }
  return withSpans(ledger, runId, env, async (store, spans) => {
    // A message may have set it to work while this waited for the checkout.
    refuseActive(ledger, run);
    if (spans.some(({ checkout }) => checkout !== store.key))
      throw new Error(`${runId} worked for ${run.parentId}, in a worktree that has gone. Undo that run instead.`);
    if (spans.length === 0 && isUnmerged(run))
      throw new Error(`The work of ${runId} is not in your files. To delete its worktree: crew discard ${runId}`);
    const result = await undoSpans(store, redo ? lastUndone(spans) : standing(spans), redo);
    if (result.outcome === "conflict" || result.outcome === "held") return result;
    await restock(ledger, store, relativesOf(ledger, run));
    if (result.outcome === "nothing") return result;
    const [outcome, diffstat] = [redo ? ("redone" as const) : ("undone" as const), diffstatOf(result.changes)];
    ledger.runs.log(runId, outcome, diffstat[0]);
    return { outcome, diffstat, unrecorded: result.unrecorded };
  });
}

/** The runs that are undone, without those that were undone as part of another. */
export function undoneOnes(runs: Run[]): Run[] {
  const undone = runs.filter(({ progress }) => progress.changes?.undone);
  const ids = new Set<string | null>(undone.map(({ id }) => id));
  return undone.filter(({ parentId }) => !ids.has(parentId));
}

/** The one of these runs that last changed files, or may be doing so. */
export async function latestWithChanges(ledger: Ledger, runs: Run[], env: Environment): Promise<Run | undefined> {
  const candidates = runs
    .filter((run) => mayHaveChanged(ledger, run))
    .map((run) => ({ run, at: familyOf(ledger, run).reduce((at, { updatedAt }) => Math.max(at, updatedAt), 0) }))
    .reverse()
    .sort((a, b) => b.at - a.at);
  for (const { run } of candidates) {
    if (isActive(run.status) || run.progress.branch?.commands) return run;
    const { steps, unrecorded } = await withSpans(ledger, run.id, env, (store, spans) =>
      netChange(store, shown(spans)),
    );
    if (steps.length + unrecorded.length > 0) return run;
  }
  return undefined;
}

const relativesOf = (ledger: Ledger, run: Run) => [
  ...familyOf(ledger, ledger.runs.get(run.id)),
  ...ledger.runs.lineage(run.parentId),
];

function refuseActive(ledger: Ledger, run: Run): void {
  const active = relativesOf(ledger, run).find(({ status }) => isActive(status));
  if (active) throw new Error(`${active.id} is still at work. Wait for it, or stop it: crew stop ${active.id}`);
}

/** For a run below which something has been merged since its end. */
export function restockRun(ledger: Ledger, run: Run, env: Environment): Promise<void> {
  return withSpans(ledger, run.id, env, (store) =>
    restock(ledger, store, [ledger.runs.get(run.id), ...ledger.runs.lineage(run.parentId)]),
  );
}

/** Brings the results of these runs in line with the record. */
async function restock(ledger: Ledger, store: RecordStore, runs: Run[]): Promise<void> {
  for (const relative of runs) {
    const spans = familyOf(ledger, relative)
      .flatMap(({ id }) => spansOf(store, id))
      .filter(({ checkout }) => checkout === store.key);
    if (spans.length === 0 || isUnmerged(relative)) continue;
    const stock = await stockOf(store, spans, relative);
    ledger.transaction(() => {
      const { status, progress } = ledger.runs.get(relative.id);
      const next = JSON.parse(JSON.stringify({ ...progress, ...stock }));
      if (!isActive(status) && !isDeepStrictEqual(next, progress)) ledger.runs.update(relative.id, next);
    });
  }
}
