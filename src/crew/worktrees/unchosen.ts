import type { Ledger } from "../../ledger/ledger.ts";
import { isActive } from "../../ledger/run.ts";
import type { Environment } from "../../system/environment.ts";
import type { WorktreeChanges } from "../../worktree/worktree.ts";
import { diffstatOf, isNeededBelow, isUnchosen, isUnmerged, namesIn, worktreeOf } from "./run-worktree.ts";

/** Keeps the worktree of a try that lost, as work that nobody waits to merge. Call it in a transaction. */
export function markUnchosen(ledger: Ledger, runId: string, changes: WorktreeChanges): void {
  const run = ledger.runs.get(runId);
  const { progress, status, workspace } = run;
  if (!progress.worktree || !isUnmerged(run) || isActive(status)) return;
  ledger.runs.update(runId, {
    ...progress,
    worktree: { ...progress.worktree, state: "unchosen", diffstat: diffstatOf(changes) },
    filesChanged: namesIn(changes, ledger.runs.spec(runId).worktree?.repo ?? "", workspace),
  });
}

/** Deletes the worktrees of the tries that lost, in every idle conversation, and resolves to their ids. */
export async function removeUnchosen(ledger: Ledger, env: Environment, dryRun: boolean): Promise<string[]> {
  const runs = ledger.conversations.quietSince(Date.now()).flatMap(({ id }) => ledger.runs.inConversation(id));
  const removed: string[] = [];
  for (const { id } of runs.filter(isUnchosen)) {
    // A message may have set it to work meanwhile.
    const run = ledger.runs.get(id);
    if (!isUnchosen(run) || isActive(run.status) || isNeededBelow(ledger, id)) continue;
    try {
      if (!dryRun) await worktreeOf(ledger, id, env)?.discard();
      removed.push(id);
    } catch {
      // It is tried again next time.
    }
  }
  return removed;
}
