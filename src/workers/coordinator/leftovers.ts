// A run whose process ends may leave jobs on the server, and refs on the remote. A file of its name says so until then.

import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "../../cline/files/paths.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Run, SentJob } from "../../ledger/run.ts";
import type { WorkerSettings } from "../../settings/schema.ts";
import { locked } from "../../worktree/lock.ts";
import { GitRemote } from "../git-remote.ts";
import { refsOfRun } from "../protocol.ts";
import type { Machine } from "../server.ts";

/** That file is also a lock, so that no two processes take in one job. */
export const aloneWithJobs = <T>(runId: string, paths: Paths, work: () => Promise<T>) =>
  locked(join(paths.sentRuns, runId), work);

/** Resolves once no other process is taking the run's jobs back. None begins to while the run is active. */
export const noteLeftovers = (runId: string, paths: Paths) => aloneWithJobs(runId, paths, async () => {});

export const childrenWithJobs = (ledger: Ledger, runId: string): { run: Run; job: SentJob }[] =>
  ledger.runs.childrenOf(runId).flatMap((run) => (run.progress.job ? { run, job: run.progress.job } : []));

export async function removeRefs(runId: string, { gitRemote }: WorkerSettings, { paths, env }: Machine): Promise<void> {
  await GitRemote.fromNowhere(gitRemote, env, (remote) => remote.removeUnder(refsOfRun(runId)));
  rmSync(join(paths.sentRuns, runId), { force: true });
}

/** Their subagents go on from where they stood before those jobs left. */
export function writeOffJobs(ledger: Ledger, runId: string): number {
  return ledger.transaction(() => {
    const children = childrenWithJobs(ledger, runId);
    for (const { run, job } of children) {
      ledger.runs.replaceMessagesFrom(run.id, job.historyLength, []);
      ledger.runs.update(run.id, { ...run.progress, job: undefined });
    }
    return children.length;
  });
}
