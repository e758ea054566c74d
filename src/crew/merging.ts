import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type WorktreeState } from "../ledger/run.ts";
import type { Environment } from "../settings/load.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { diffstatOf, isNeededBelow, isUnmerged, worktreeOf } from "./workplace.ts";

export type Merge =
  | { outcome: "merged"; diffstat: string[] }
  | { outcome: "nothing" }
  /** `rebased`: the files now hold conflict markers in the worktree. */
  | { outcome: "conflict"; files: string[]; rebased: boolean };

/** Applies an ended run's work to the checkout that it came from. With `rebase`, a conflict moves into its worktree. */
export async function mergeRun(ledger: Ledger, runId: string, env: Environment, rebase = false): Promise<Merge> {
  const worktree = idleWorktree(ledger, runId, env);
  let result = await worktree.merge();
  if (result.outcome === "conflict" && rebase) {
    const { conflicts } = await worktree.rebase();
    ledger.runs.log(runId, "rebased", conflicts.join(", "));
    if (conflicts.length > 0) return { outcome: "conflict", files: conflicts, rebased: true };
    result = await worktree.merge();
  }
  if (result.outcome === "conflict") return { ...result, rebased: false };

  const diffstat = result.outcome === "merged" ? diffstatOf(result.changes) : undefined;
  const run = ledger.runs.get(runId);
  // A message may have set it to work again meanwhile.
  if (!isActive(run.status)) {
    if (!isNeededBelow(ledger, runId)) await worktree.removeIfUnchanged();
    if (diffstat || isUnmerged(run)) settle(ledger, runId, "merged", diffstat);
  }
  return diffstat ? { outcome: "merged", diffstat } : { outcome: "nothing" };
}

export async function discardRun(ledger: Ledger, runId: string, env: Environment): Promise<void> {
  const worktree = idleWorktree(ledger, runId, env);
  if (isNeededBelow(ledger, runId))
    throw new Error(`A subagent of ${runId} has unmerged work that rests on its worktree. Discard that first.`);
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

function settle(ledger: Ledger, runId: string, state: WorktreeState["state"], diffstat?: string[]): void {
  ledger.transaction(() => {
    const { status, progress } = ledger.runs.get(runId);
    if (!progress.worktree || isActive(status)) return;
    const worktree = { ...progress.worktree, state, diffstat: diffstat ?? progress.worktree.diffstat };
    ledger.runs.update(runId, { ...progress, worktree });
    ledger.runs.log(runId, state, worktree.diffstat?.[0]);
  });
}
