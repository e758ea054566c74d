import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Progress, type Run } from "../../ledger/run.ts";
import type { Environment } from "../../system/environment.ts";
import { noticeLoss } from "./lost.ts";
import { diffstatOf, isNeededBelow, isUnmerged, namesIn, worktreeOf } from "./run-worktree.ts";

/**
 * Corrects the runs that read as unmerged but hold no work: a worktree may have been deleted since, and a run that was
 * cut off never looked at its own. It removes no folder, because another process may be resuming the run.
 */
export async function takeStock(ledger: Ledger, runs: Run[], env: Environment): Promise<void> {
  // Descendants first, since a worktree counts for as long as their work rests on it.
  for (const run of runs.toReversed()) {
    if (!isUnmerged(run) || isActive(run.status) || noticeLoss(ledger, run.id)) continue;
    // One that cannot be read stays as it is, and a merge says why.
    const found = await stockOf(ledger, run, env).catch(() => undefined);
    if (!found) continue;
    ledger.transaction(() => {
      const { updatedAt, progress } = ledger.runs.get(run.id);
      if (updatedAt === run.updatedAt) ledger.runs.update(run.id, { ...progress, ...found });
    });
  }
}

async function stockOf(ledger: Ledger, run: Run, env: Environment): Promise<Partial<Progress> | undefined> {
  const { id, status, workspace, progress } = run;
  const { worktree: location, mergedByWorkflow } = ledger.runs.spec(id);
  const worktree = worktreeOf(ledger, id, env);
  const known = progress.worktree;
  if (!worktree || !location || !known || (known.diffstat?.length ?? 0) > 1) return undefined;
  // Its merge may have landed already, which only its workflow can tell.
  if (mergedByWorkflow && status === "completed") return undefined;
  if (!isNeededBelow(ledger, id) && (await worktree.isUnchanged())) return { worktree: undefined, filesChanged: [] };
  if (known.diffstat) return undefined;
  const changes = await worktree.changes();
  return {
    worktree: { ...known, diffstat: diffstatOf(changes) },
    filesChanged: namesIn(changes, location.repo, workspace),
  };
}
