import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Progress, type Run } from "../../ledger/run.ts";
import type { Environment } from "../../system/environment.ts";
import { pathWithin } from "../../system/path-within.ts";
import { isFolder } from "../../system/read-file.ts";
import { summarise } from "../../worktree/changes.ts";
import { Checkout } from "../../worktree/checkout.ts";
import { finishPending } from "../../worktree/journal.ts";
import { decodeName } from "../../worktree/names.ts";
import { netChange, patchOfSteps, statOfSteps, treeBefore } from "../../worktree/record/net-change.ts";
import { closeLeftSpans } from "../../worktree/record/open-spans.ts";
import { RecordStore } from "../../worktree/record/record-store.ts";
import { type Span, spansOf } from "../../worktree/record/spans.ts";
import { readRefs } from "../../worktree/refs.ts";
import type { RunRecorder } from "../child/run-recorder.ts";
import { patchOnBranch } from "../worktrees/delivered.ts";
import { diffstatOf, isUnchosen, isUnmerged, worktreeOf } from "../worktrees/run-worktree.ts";

/** The run, and those below it at any depth. */
export function familyOf(ledger: Ledger, run: Run): Run[] {
  return [run, ...ledger.runs.childrenOf(run.id).flatMap((child) => familyOf(ledger, child))];
}

/** Whether there can be a record of it. It asks no git. */
export function mayHaveChanged(ledger: Ledger, run: Run): boolean {
  return familyOf(ledger, run).some(({ progress }) => progress.changes || progress.worktree);
}

/** Whether an undo or a redo would have anything to do. It asks no git, and a run that was cut off never took stock. */
export function hasLandedChanges(ledger: Ledger, run: Run): boolean {
  const { changes, worktree, branch } = run.progress;
  if (isActive(run.status) || isUnmerged(run) || branch) return false;
  if (changes?.diffstat || worktree?.state === "merged") return true;
  if (run.status !== "interrupted") return false;
  return Boolean(changes) || ledger.runs.childrenOf(run.id).some((child) => hasLandedChanges(ledger, child));
}

/** Holds the checkout in which the run's work lands, and reads what the run and those below it have changed there. */
export async function withSpans<T>(
  ledger: Ledger,
  runId: string,
  env: Environment,
  work: (store: RecordStore, spans: Span[]) => Promise<T>,
): Promise<T> {
  const run = ledger.runs.get(runId);
  const { cwd, worktree } = ledger.runs.spec(runId);
  const place = worktree?.id === runId ? worktree.repo : cwd;
  // Where it landed in an ancestor's worktree that has gone since, the repository still has the record.
  const isThere = isFolder(place);
  const store = new RecordStore(await Checkout.around(isThere ? place : run.workspace, env));
  return store.checkout.hold(async () => {
    const family = familyOf(ledger, run);
    await finishPending(store.checkout);
    await closeLeftSpans(
      store,
      family.flatMap(({ id, status }) => (isActive(status) ? [] : id)),
    );
    const spans = family.flatMap(({ id }) => spansOf(store, id));
    return work(
      store,
      spans.filter((span) => (isThere ? span.checkout === store.key : span.runId === runId)),
    );
  });
}

export const standing = (spans: Span[]) => spans.filter(({ undoneAt }) => !undoneAt);

export function lastUndone(spans: Span[]): Span[] {
  const last = spans.reduce((latest, { undoneAt = 0 }) => Math.max(latest, undoneAt), 0);
  return spans.filter(({ undoneAt }) => undoneAt === last);
}

/** Of a run that is undone, what a redo would put back. */
export const shown = (spans: Span[]) => (standing(spans).length > 0 ? standing(spans) : lastUndone(spans));

function unmergedWorktree(ledger: Ledger, runId: string, env: Environment) {
  const run = ledger.runs.get(runId);
  return isUnmerged(run) || isUnchosen(run) ? worktreeOf(ledger, runId, env) : undefined;
}

/** The run's own changes, with those of the runs below it: its unmerged work, or else what it has put in place. */
export async function patchOfRun(ledger: Ledger, runId: string, env: Environment): Promise<string> {
  const committed = patchOnBranch(ledger, runId, env);
  if (committed) return committed;
  const worktree = unmergedWorktree(ledger, runId, env);
  if (worktree) return worktree.diff();
  if (!mayHaveChanged(ledger, ledger.runs.get(runId))) return "";
  return withSpans(ledger, runId, env, async (store, spans) =>
    patchOfSteps(store, (await netChange(store, shown(spans))).steps),
  );
}

/** The summary of `patchOfRun`, then a line for each file. */
export async function diffstatOfRun(ledger: Ledger, runId: string, env: Environment): Promise<string[]> {
  const { branch, changes } = ledger.runs.get(runId).progress;
  if (branch?.commands && changes?.diffstat) return changes.diffstat;
  const worktree = unmergedWorktree(ledger, runId, env);
  if (worktree) return diffstatOf(await worktree.changes());
  if (!mayHaveChanged(ledger, ledger.runs.get(runId))) return diffstatOf(summarise([]));
  return withSpans(ledger, runId, env, async (store, spans) =>
    diffstatOf(await statOfSteps(store, (await netChange(store, shown(spans))).steps)),
  );
}

/**
 * The snapshot from which the run started: the base of its worktree, or else its checkout without its changes. So it
 * may be asked for at any time, and has what the user has changed in other files since. It throws outside git.
 */
export function startingTree(ledger: Ledger, runId: string, env: Environment) {
  return withSpans(ledger, runId, env, async (store, spans) => {
    const { checkout } = store;
    const { base } = await readRefs(checkout, runId);
    return { checkout, tree: base ?? (await treeBefore(store, (await netChange(store, standing(spans))).steps)) };
  });
}

const realOf = (folder: string) => (isFolder(folder) ? realpathSync(folder) : folder);

/** A file of a checkout as a result names it. */
function nameInResult(root: string, name: string, workspace: string): string {
  const path = join(root, decodeName(name));
  return pathWithin(realOf(workspace), path) ?? path;
}

/** What a run's result says of its changes. Files that lie outside the record stay as the edit tools named them. */
export async function stockOf(
  store: RecordStore,
  spans: Span[],
  { workspace, progress }: Run,
): Promise<Partial<Progress>> {
  const { steps, unrecorded } = await netChange(store, shown(spans));
  const inResult = (name: string) => nameInResult(store.root, name, workspace);
  const isOutside = (path: string) => pathWithin(store.root, resolve(realOf(workspace), path)) === undefined;
  const names = [...steps.map(({ name }) => name), ...unrecorded].map(inResult);
  return {
    filesChanged: [...new Set([...names, ...progress.filesChanged.filter(isOutside)])],
    changes: {
      diffstat: steps.length > 0 ? diffstatOf(await statOfSteps(store, steps)) : undefined,
      unrecorded: unrecorded.length > 0 ? unrecorded.map(inResult) : undefined,
      undone: (spans.length > 0 && standing(spans).length === 0) || undefined,
    },
  };
}

/** For the end of a run that has no worktree of its own. Where git cannot tell, it changes nothing. */
export async function takeStock(ledger: Ledger, runId: string, recorder: RunRecorder, env: Environment): Promise<void> {
  const run = { ...ledger.runs.get(runId), progress: recorder.progress };
  if (!mayHaveChanged(ledger, run)) return;
  recorder.save(await withSpans(ledger, runId, env, (store, spans) => stockOf(store, spans, run)).catch(() => ({})));
}
