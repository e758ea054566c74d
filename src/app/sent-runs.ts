import type { Paths } from "../cline/files/paths.ts";
import { isAutoApproveOff } from "../cline/files/user-files.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type Run } from "../ledger/run.ts";
import type { Settings } from "../settings/schema.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { counted } from "../text/figures.ts";
import { checkWorkers } from "../workers/check.ts";
import { childrenWithJobs, noteLeftovers, removeRefs, writeOffJobs } from "../workers/coordinator/leftovers.ts";
import { recallJobs } from "../workers/coordinator/recall.ts";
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

/** Takes back the jobs that an ended run has left with the workers. Resolves to how many there were. */
export async function takeJobsBack(ledger: Ledger, run: Run, options: ProjectOptions): Promise<number> {
  const { length } = isActive(run.status) ? [] : childrenWithJobs(ledger, run.id);
  if (length === 0) return 0;
  const project = openProject({ ...options, workspace: run.workspace, cwd: run.workspace });
  await recallJobs(run.id, { ...options, ledger, project, settings: project.settings() });
  await removeLeftRefs(ledger, [run.id], options).catch(options.log);
  return length;
}

/** Readies a run to go on without the workers, also where they are gone for good. Resolves to what the user must hear. */
export async function leaveWorkers(ledger: Ledger, run: Run, options: ProjectOptions): Promise<string[]> {
  try {
    const jobs = await takeJobsBack(ledger, run, options);
    return jobs > 0 ? [`Took ${counted(jobs, "job")} back from the workers.`] : [];
  } catch (error) {
    const jobs = counted(writeOffJobs(ledger, run.id), "job");
    // Without its refs no worker can begin a job.
    await removeLeftRefs(ledger, [run.id], options).catch(() => {});
    // One that is at work may push again, and `crew clean` must look for that.
    await noteLeftovers(run.id, options.paths);
    return [
      `${jobs} could not be taken back, and will be done again here. What the workers have spent since they were last heard from is not counted. ${messageOf(error)}`,
    ];
  }
}

/** Removes from the git remote what no resume will ask for. */
export async function removeLeftRefs(
  ledger: Ledger,
  runIds: readonly string[],
  options: ProjectOptions,
): Promise<void> {
  for (const id of runIds) {
    const run = ledger.runs.find(id);
    if (!run || (!isActive(run.status) && childrenWithJobs(ledger, id).length === 0))
      await removeRefs(id, workerSettingsOf(options), options);
  }
}
