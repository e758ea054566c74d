import type { Paths } from "../cline/files/paths.ts";
import { isAutoApproveOff } from "../cline/files/user-files.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type Run } from "../ledger/run.ts";
import type { Settings } from "../settings/schema.ts";
import { UsageError } from "../system/errors.ts";
import { counted } from "../text/figures.ts";
import { checkWorkers } from "../workers/check.ts";
import { cancelJobs, jobsOut, removeRefs } from "../workers/coordinator/leftovers.ts";
import { withoutPassword } from "../workers/git-remote.ts";
import { requireWorkerSettings } from "../workers/server.ts";
import { openProject, type ProjectOptions } from "./project.ts";

export function refuseApprovals({ approvals }: Settings, paths: Paths): void {
  if (approvals ? approvals === "ask" : isAutoApproveOff(paths))
    throw new UsageError(
      "Subagents here ask for approval, and nobody can answer on a worker. To use workers, set approvals: auto in crew.yaml.",
    );
}

/** Throws unless jobs can be sent. Resolves to what the user must hear before the first push. */
export async function prepareWorkers(settings: Settings, options: ProjectOptions): Promise<string[]> {
  refuseApprovals(settings, options.paths);
  const workers = await checkWorkers(settings, options);
  const slots = workers.reduce((all, worker) => all + worker.slots, 0);
  const remote = withoutPassword(settings.workers?.gitRemote ?? "");
  return [
    `Its worktree steps go to ${counted(workers.length, "worker")} with ${counted(slots, "slot")}.`,
    `Your files, with uncommitted and untracked work, and the transcripts are pushed to ${remote} under refs/crew/, and removed at the end.`,
    ...(settings.worktrees.prepare
      ? []
      : [
          "A worker has none of your ignored files. If the checks need packages, install them with worktrees.prepare in crew.yaml.",
        ]),
  ];
}

const workerSettingsOf = (options: ProjectOptions) =>
  requireWorkerSettings(openProject(options).settings(), options.paths);

/** Stops the jobs that an ended run has left with the workers. Resolves to how many there were. */
export async function stopJobsOf(ledger: Ledger, { id, status }: Run, options: ProjectOptions): Promise<number> {
  const jobs = isActive(status) ? [] : jobsOut(ledger, id);
  if (jobs.length > 0) await cancelJobs(jobs, workerSettingsOf(options), options);
  return jobs.length;
}

/** Removes from the git remote what no resume will ask for. */
export async function removeLeftRefs(
  ledger: Ledger,
  runIds: readonly string[],
  options: ProjectOptions,
): Promise<void> {
  for (const id of runIds) {
    const run = ledger.runs.find(id);
    if (!run || (!isActive(run.status) && jobsOut(ledger, id).length === 0))
      await removeRefs(id, workerSettingsOf(options), options);
  }
}
