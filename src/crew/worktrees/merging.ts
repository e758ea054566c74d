import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Progress, type WorktreeState } from "../../ledger/run.ts";
import type { Environment } from "../../system/environment.ts";
import type { Held } from "../../worktree/held.ts";
import type { MergeControl } from "../../worktree/merge.ts";
import { describeReplaced } from "../../worktree/replaced.ts";
import type { Worktree, WorktreeChanges } from "../../worktree/worktree.ts";
import { endLeftovers } from "../child/background.ts";
import { describeKept, withKeptNote } from "./kept.ts";
import { refuseIfLost } from "./lost.ts";
import { diffstatOf, isNeededBelow, isUnmerged, namesIn, worktreeOf } from "./run-worktree.ts";

/** `ignored` names the files that git ignores, and says where they are kept. */
export type Merge =
  /**
   * `into`: the ancestor in whose worktree it landed, where that was not the user's checkout.
   * `replaced`: a sentence on the versions that a conflict's resolution replaced, and where they are kept.
   */
  | { outcome: "merged"; diffstat: string[]; into?: string; replaced?: string; ignored?: string }
  | { outcome: "nothing"; ignored?: string }
  /** `rebased`: the files now hold conflict markers in the worktree. */
  | { outcome: "conflict"; files: string[]; rebased: boolean }
  | Held;

export interface MergeOptions extends MergeControl {
  /** A conflict moves into the run's worktree. */
  rebase?: boolean;
  /** It lands even if the checkout is now on another branch. Only the user may ask for that. */
  here?: boolean;
}

/** Applies an ended run's work to the checkout that it came from. */
export async function mergeRun(
  ledger: Ledger,
  runId: string,
  env: Environment,
  { rebase, here, ...control }: MergeOptions = {},
): Promise<Merge> {
  const worktree = idleWorktree(ledger, runId, env);
  // They could write to the worktree after its work has been read.
  await endLeftovers(ledger, runId);
  refuseIfLost(ledger, runId);
  const ignored = await keepIgnoredFiles(ledger, runId, worktree);
  const mayRemove = () => beginRemoval(ledger, runId);
  let result = await worktree.merge(mayRemove, here, control);
  if (result.outcome === "conflict" && rebase) {
    const { conflicts } = await worktree.rebase();
    ledger.runs.log(runId, "rebased", conflicts.join(", "));
    if (conflicts.length > 0) return { outcome: "conflict", files: conflicts, rebased: true };
    result = await worktree.merge(mayRemove, here, control);
  }
  if (result.outcome === "conflict") return { ...result, rebased: await worktree.hasMarkers() };
  if (result.outcome === "held") {
    ledger.runs.log(runId, "held", result.reason);
    return result;
  }

  if (result.outcome === "merged") {
    const replaced = result.replaced && describeReplaced(result.replaced);
    settle(ledger, runId, "merged", result.changes, replaced);
    const repo = repoOf(ledger, runId);
    const into = ledger.runs.lineage(runId).find(({ progress }) => progress.worktree?.path === repo)?.id;
    if (into) settle(ledger, into, "unmerged");
    return { outcome: "merged", diffstat: diffstatOf(result.changes), into, replaced, ...ignored };
  }
  refuseIfLost(ledger, runId);
  // An earlier merge may have been killed while it tidied up.
  if (mayRemove()) await worktree.removeIfUnchanged();
  if (isUnmerged(ledger.runs.get(runId))) settle(ledger, runId, "merged");
  return { ...result, ...ignored };
}

async function keepIgnoredFiles(ledger: Ledger, runId: string, worktree: Worktree): Promise<{ ignored?: string }> {
  const kept = await worktree.keepIgnoredFiles();
  if (!kept) return {};
  const ignored = describeKept(kept);
  amend(ledger, runId, ({ notes }) => ({ notes: withKeptNote(notes, ignored) }));
  return { ignored };
}

/** Whether the worktree may go. A message may have set the run to work again meanwhile. */
function beginRemoval(ledger: Ledger, runId: string): boolean {
  if (isNeededBelow(ledger, runId)) return false;
  return amend(ledger, runId, ({ worktree }) => ({ worktree: worktree && { ...worktree, mayBeAbsent: true } }));
}

/** Returns whether it could: only its host writes an active run's progress. */
function amend(ledger: Ledger, runId: string, change: (progress: Progress) => Partial<Progress>): boolean {
  return ledger.transaction(() => {
    const { status, progress } = ledger.runs.get(runId);
    if (!isActive(status)) ledger.runs.update(runId, { ...progress, ...change(progress) });
    return !isActive(status);
  });
}

export async function discardRun(ledger: Ledger, runId: string, env: Environment): Promise<void> {
  const worktree = idleWorktree(ledger, runId, env);
  if (isNeededBelow(ledger, runId))
    throw new Error(`A subagent of ${runId} has unmerged work that rests on its worktree. Discard that first.`);
  await endLeftovers(ledger, runId);
  await worktree.discard();
  settle(ledger, runId, "discarded");
}

export function requireWorktree(ledger: Ledger, runId: string, env: Environment): Worktree {
  const worktree = worktreeOf(ledger, runId, env);
  if (!worktree) throw new Error(`${runId} has no worktree of its own: what it changed is already in place.`);
  return worktree;
}

function idleWorktree(ledger: Ledger, runId: string, env: Environment): Worktree {
  const worktree = requireWorktree(ledger, runId, env);
  if (isActive(ledger.runs.get(runId).status)) throw new Error(`${runId} is still at work. Wait for it, or stop it.`);
  return worktree;
}

function repoOf(ledger: Ledger, runId: string): string {
  return ledger.runs.spec(runId).worktree?.repo ?? "";
}

function settle(
  ledger: Ledger,
  runId: string,
  state: WorktreeState["state"],
  changes?: WorktreeChanges,
  note?: string,
): void {
  ledger.transaction(() => {
    const { status, progress, workspace } = ledger.runs.get(runId);
    if (!progress.worktree || isActive(status)) return;
    const worktree = {
      ...progress.worktree,
      state,
      mayBeAbsent: undefined,
      ...(changes && { diffstat: diffstatOf(changes) }),
    };
    const filesChanged = changes ? namesIn(changes, repoOf(ledger, runId), workspace) : progress.filesChanged;
    const notes = note ? [...progress.notes, note] : progress.notes;
    ledger.runs.update(runId, { ...progress, notes, filesChanged, worktree, ...(changes && { changes: undefined }) });
    ledger.runs.log(runId, state, worktree.diffstat?.[0]);
  });
}
