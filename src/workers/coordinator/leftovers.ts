// A run whose process ends may leave jobs on the server, and refs on the remote. A file of its name says so until then.

import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "../../cline/files/paths.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { SentJob } from "../../ledger/run.ts";
import type { WorkerSettings } from "../../settings/schema.ts";
import { writeJsonFile } from "../../system/json-file.ts";
import { GitRemote } from "../git-remote.ts";
import { refsOfRun } from "../protocol.ts";
import { type Machine, Server } from "../server.ts";
import { JobHandle } from "./job-handle.ts";

export const noteLeftovers = (runId: string, paths: Paths) => writeJsonFile(join(paths.sentRuns, runId), {});

export const jobsOut = (ledger: Ledger, runId: string): SentJob[] =>
  ledger.runs.childrenOf(runId).flatMap(({ progress }) => progress.job ?? []);

export async function removeRefs(runId: string, { gitRemote }: WorkerSettings, { paths, env }: Machine): Promise<void> {
  await GitRemote.fromNowhere(gitRemote, env, (remote) => remote.removeUnder(refsOfRun(runId)));
  rmSync(join(paths.sentRuns, runId), { force: true });
}

/** They hand in what they have done, and a resume collects it. */
export async function cancelJobs(jobs: readonly SentJob[], settings: WorkerSettings, machine: Machine): Promise<void> {
  const server = new Server(settings, machine);
  await Promise.all(jobs.map(({ id }) => new JobHandle(server, id).cancel())).finally(() => server.close());
}
