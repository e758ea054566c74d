import { restockRun } from "../../crew/changes/undo-run.ts";
import { isUnmerged, unmergedBelow } from "../../crew/worktrees/run-worktree.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Progress, type Run } from "../../ledger/run.ts";
import type { Environment } from "../../system/environment.ts";
import { withFilesChanged } from "./run-report.ts";

const KEPT = "Work that is not merged is kept in the worktrees of: ";

/** What a workflow says of its steps' unmerged work. `amendResultsAbove` takes each back. */
export const unmergedWork = {
  remark: (path: string) => `(Its changes are not merged. They are in ${path}.)`,
  notes: (runIds: readonly string[]) => (runIds.length > 0 ? [`${KEPT}${runIds.join(", ")}.`] : []),
};

/** After a run's worktree is merged or discarded, corrects the results of the ended runs above it. */
export async function amendResultsAbove(ledger: Ledger, runId: string, env: Environment): Promise<void> {
  const run = ledger.runs.get(runId);
  const { worktree } = run.progress;
  const ended = ledger.runs.lineage(run.parentId).filter(({ status }) => !isActive(status));
  if (!worktree || isUnmerged(run) || !ended[0]) return;
  const isMerged = worktree.state === "merged";
  // The merge stands, whether or not git can say more about it.
  if (isMerged) await restockRun(ledger, ended[0], env).catch(() => {});
  const remark = isMerged ? "(Its changes were merged later.)" : "(Its changes were discarded.)";
  // The fault of a step that could not land ends with how to get at its work.
  const howToLand = new RegExp(`(, and i|I)ts work is kept as ${runId}\\b.*`, "g");
  const amend = (text: string) =>
    text
      .replaceAll(unmergedWork.remark(worktree.path), remark)
      .replace(howToLand, (_, start) => (start === "I" ? remark : `. ${remark}`));

  ledger.transaction(() => {
    for (const { id, status, progress } of ended.map(({ id }) => ledger.runs.get(id))) {
      if (isActive(status) || ledger.runs.spec(id).kind !== "workflow") continue;
      amendJobs(ledger, id, run, amend);
      const text = amend(progress.text);
      ledger.runs.update(id, {
        ...progress,
        text: ledger.workflows.plan(id).report ? withFilesChanged(text, progress.filesChanged) : text,
        reason: progress.reason && amend(progress.reason),
        notes: progress.notes.flatMap((note) =>
          note.startsWith(KEPT) ? unmergedWork.notes(unmergedBelow(ledger, id)) : note,
        ),
        verification: inThePast(progress.verification),
      });
    }
  });
}

/** A resume tells the result anew from these. */
function amendJobs(ledger: Ledger, workflowId: string, { id, progress }: Run, amend: (text: string) => string): void {
  const filesChanged = progress.worktree?.state === "merged" ? progress.filesChanged : [];
  for (const job of ledger.workflows.jobsOf(workflowId, id)) {
    if (!job.result || amend(job.result.text) === job.result.text) continue;
    ledger.workflows.saveJob(workflowId, {
      ...job,
      result: { ...job.result, text: amend(job.result.text), filesChanged },
    });
  }
}

/** The checks have still not seen that work. */
function inThePast(verification: Progress["verification"]): Progress["verification"] {
  const past = (text: string) =>
    text.replace("work that is not merged:", "work that was unmerged when the checks ran:");
  const { reason, notes } = verification ?? {};
  return verification && { ...verification, reason: reason && past(reason), notes: notes?.map(past) };
}
