import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Progress, type WorktreeState } from "../../ledger/run.ts";
import { isReady } from "../../worktree/folder.ts";

export const LOST = "Its worktree was deleted before its work was merged, so that work is lost.";

/** Whether something other than the crew has deleted a worktree that had yet to be merged. */
export function isLost(worktree?: WorktreeState): boolean {
  if (worktree?.state !== "unmerged") return worktree?.state === "lost";
  return !worktree.mayBeAbsent && !isReady(worktree.path);
}

export const asLost = (path: string): Partial<Progress> => ({ worktree: { path, state: "lost" }, filesChanged: [] });

/** Whether an ended run's worktree is lost. The ledger then says so. */
export function noticeLoss(ledger: Ledger, runId: string): boolean {
  return ledger.transaction(() => {
    const { status, progress } = ledger.runs.get(runId);
    if (isActive(status) || !progress.worktree || !isLost(progress.worktree)) return false;
    if (progress.worktree.state === "lost") return true;
    ledger.runs.update(runId, { ...progress, ...asLost(progress.worktree.path), notes: [...progress.notes, LOST] });
    ledger.runs.log(runId, "lost", progress.worktree.diffstat?.[0]);
    return true;
  });
}

export function refuseIfLost(ledger: Ledger, runId: string): void {
  if (noticeLoss(ledger, runId))
    throw new Error(
      `The worktree of ${runId} was deleted with its work, so your files were not changed. Send it a message to have it do the work again.`,
    );
}
