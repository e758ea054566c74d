import PQueue from "p-queue";
import { RunRecorder } from "../../crew/child/run-recorder.ts";
import { Budget } from "../../crew/limits/budget.ts";
import { RecentSpending, Reservations } from "../../crew/limits/reservations.ts";
import type { Project } from "../../crew/project.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Run, type SentJob } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";
import type { JobOutput } from "../protocol.ts";
import { type Machine, requireWorkerSettings, Server } from "../server.ts";
import { JobBudget } from "./job-budget.ts";
import { JobHandle } from "./job-handle.ts";
import { JobRecord, messagesFor } from "./job-record.ts";
import { type JobRefs, refsByRepository } from "./job-refs.ts";
import { JobWorktree } from "./job-worktree.ts";
import { aloneWithJobs, childrenWithJobs } from "./leftovers.ts";

/** An SSH server turns away more than ten who knock at once. */
const TRANSFERS_AT_ONCE = 4;

interface Home extends Machine {
  ledger: Ledger;
  project: Project;
  settings: Settings;
}

/**
 * Stops the jobs that an ended run has left with the workers, and takes in their work and their spending. It needs no
 * live worker. Where it rejects, the jobs that it could not take back stay on record.
 */
export function recallJobs(runId: string, home: Home): Promise<void> {
  const { ledger, settings, paths, env } = home;
  return aloneWithJobs(runId, paths, async () => {
    if (isActive(ledger.runs.get(runId).status)) return;
    const server = new Server(requireWorkerSettings(settings, paths), home);
    const refsFor = refsByRepository(server.settings.gitRemote, env);
    const transfers = new PQueue({ concurrency: TRANSFERS_AT_ONCE });

    async function recall({ run, job }: { run: Run; job: SentJob }): Promise<void> {
      const [told] = await Promise.allSettled([new JobHandle(server, job.id).recall()]);
      const refs = await refsFor(ledger.runs.spec(run.id).worktree?.repo ?? "");
      await transfers.add(async () => {
        if (told.status === "fulfilled") {
          const report = told.value.report ?? (await refs.handedIn(job.refs));
          return takeIn(run, job, { ...told.value, report }, refs, home);
        }
        // A worker that cannot reach the server hands its work in all the same.
        const report = await refs.handedIn(job.refs).catch(() => undefined);
        if (!report) throw told.reason;
        return takeIn(run, job, { report }, refs, home);
      });
    }
    const results = await Promise.allSettled(childrenWithJobs(ledger, runId).map(recall));
    await server.close();
    for (const result of results) if (result.status === "rejected") throw result.reason;
  });
}

async function takeIn(run: Run, job: SentJob, output: JobOutput, refs: JobRefs, home: Home): Promise<void> {
  const { ledger, project, settings } = home;
  const recorder = new RunRecorder(ledger, run);
  const budget = new Budget(ledger, run.id, settings);
  const [reservations, recent] = [new Reservations(), new RecentSpending()];
  const share = new JobBudget({ runId: run.id, budget, reservations, recent, jobs: () => 1 });
  share.keep(job.share, job.charged);
  const worktree = new JobWorktree(run, recorder, settings, home);
  const parts = { ledger, run, recorder, share, worktree, handoffs: project.handoffs(run.conversation) };
  const ending = await new JobRecord(job, refs, parts).collect(output);
  await worktree.close();
  const hasEnded = output.report && ending && ending.status !== "unfinished" && !messagesFor(ledger, run.id).length;
  const { status, reason } = hasEnded ? ending : { status: "stopped" as const, reason: "Its job was taken back." };
  recorder.finish(status, { text: recorder.progress.text, reason });
}
