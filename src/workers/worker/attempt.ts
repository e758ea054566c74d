import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "@temporalio/activity";
import type { Runner } from "../../crew/child/runner.ts";
import { newRunId } from "../../crew/run-id.ts";
import { redact } from "../../guard/redact.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Spending } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";
import { messageOf } from "../../system/errors.ts";
import { clip } from "../../text/clip.ts";
import { writeJobCommit } from "../job-commit.ts";
import {
  type Heartbeat,
  type JobInput,
  type JobOutput,
  leftOf,
  NOTHING_SPENT,
  ownVersion,
  reportRef,
  sum,
  transcriptRef,
} from "../protocol.ts";
import type { Server } from "../server.ts";
import { Heartbeats } from "./heartbeats.ts";
import { JobSubagent, type OpenCrew } from "./job-subagent.ts";
import { meteredRunner } from "./metered-runner.ts";
import type { FetchedJob, WorkerRepository } from "./worker-repository.ts";

const TRANSCRIPT_EVERY_MS = 3_000;
const HAND_IN_EVERY_MS = 2_000;
const FAULT_CHARS = 2_000;

/** What all of a worker's attempts share. */
export interface WorkerParts extends OpenCrew {
  name: string;
  server: Server;
  repository: WorkerRepository;
  ledger: Ledger;
  runner: Runner;
  settings(): Settings;
  /** Aborted when the worker is to end. Its jobs are then handed back. */
  closing: AbortSignal;
  say(line: string): void;
}

/** One attempt at a job: the activity that Temporal runs. If it throws, Temporal gives the job to a worker again. */
export class Attempt {
  readonly #input: JobInput;
  readonly #worker: WorkerParts;
  readonly #number: number;
  readonly #isLast: boolean;
  readonly #heartbeats: Heartbeats;
  #spent: Spending;
  #inFlight?: Spending;
  #subagent?: JobSubagent;
  #obstacle?: string;
  #transcript: { at: number; length: number; commit?: string; pushing?: Promise<unknown> } = {
    at: Date.now(),
    length: 0,
  };

  constructor(input: JobInput, context: Context, worker: WorkerParts) {
    const earlier = context.info.heartbeatDetails as Heartbeat | undefined;
    this.#input = input;
    this.#worker = worker;
    this.#number = context.info.attempt;
    this.#isLast = this.#number === context.info.retryPolicy?.maximumAttempts;
    this.#spent = earlier?.spent ?? input.spentBefore ?? NOTHING_SPENT;
    this.#inFlight = earlier?.inFlight;
    this.#heartbeats = new Heartbeats(worker.server, context, input.lostAfterSeconds, () => this.#heartbeat());
  }

  async run(): Promise<JobOutput> {
    const { name, repository, say } = this.#worker;
    const { version, refs, spentBefore } = this.#input;
    try {
      if (version !== ownVersion())
        throw new Error(`It has cline-crew ${ownVersion()}, and the job is from ${version}.`);
      // An attempt can hand its work in and then fail to reach the server.
      const [handedIn] = this.#number > 1 || spentBefore ? await repository.remote.list(reportRef(refs, "*")) : [];
      if (handedIn) return { report: handedIn, spent: this.#spent };
      // The provider may have billed the request that a lost attempt never heard the answer to.
      if (this.#inFlight) this.#count(this.#inFlight);
      return { report: await this.#work(await repository.fetch(refs)), spent: this.#spent };
    } catch (error) {
      say(`A job failed here: ${messageOf(error)}`);
      await this.#heartbeats.send();
      const fault = clip(redact(`The worker ${name} could not do it. ${messageOf(error)}`), FAULT_CHARS);
      // With no attempt to follow, the server would forget the heartbeat, and so the spending.
      if (this.#isLast || this.#heartbeats.ending === "cancelled")
        return { fault, spent: sum(this.#spent, this.#inFlight) };
      throw new Error(fault);
    } finally {
      this.#heartbeats.close();
    }
  }

  async #work(job: FetchedJob): Promise<JobOutput["report"]> {
    const { name, repository, ledger, runner, settings, closing, say } = this.#worker;
    const id = newRunId();
    const { worktree, location } = await repository.openWorktree(id, job, settings());
    try {
      say(`Began ${job.brief.label} (${id}).`);
      const meter = {
        beforeRequest: (likely: Spending) => this.#admit(likely),
        afterRequest: (spent: Spending) => this.#count(spent),
      };
      const subagent = new JobSubagent(job, location, this.#spent, meteredRunner(runner, meter), this.#worker);
      this.#subagent = subagent;
      const outcome = await subagent.ended(() => {
        if (closing.aborted || this.#heartbeats.ending) subagent.stop();
        else this.#shareTranscript(subagent, job);
      });
      await this.#transcript.pushing;
      say(`Ended ${job.brief.label} (${id}): ${outcome.status}.`);
      // A worktree with no change has been removed.
      const isGone = subagent.run.progress.worktree === undefined;
      const { after, nested } = isGone ? { after: job.edit.before, nested: [] } : await worktree.work();
      if (nested.length > 0)
        outcome.progress.notes.push(
          `Work in a submodule or a nested repository cannot travel, and was left out: ${nested.join(", ")}`,
        );
      const report = { ...outcome, worker: name, spent: sum(this.#spent, this.#inFlight) };
      const commit = await writeJobCommit(repository.remote.git, report, job.commit, after);
      // The number alone is given twice by a server that has lost its database.
      const ref = reportRef(this.#input.refs, `${this.#number}-${id}`);
      await this.#handIn(`${commit}:${ref}`);
      return { ref, commit };
    } finally {
      await worktree.discard().catch((error) => say(messageOf(error)));
      const { progress } = ledger.runs.find(id) ?? {};
      if (progress) ledger.runs.update(id, { ...progress, worktree: undefined });
    }
  }

  /** The work is paid for and exists only here, so it waits out a fault of the remote. */
  async #handIn(refspec: string): Promise<void> {
    const { repository, settings, closing, say } = this.#worker;
    for (const until = Date.now() + settings().providerRetrySeconds * 1000; ; await sleep(HAND_IN_EVERY_MS)) {
      const { ending, safeForMs } = this.#heartbeats;
      // The run may have ended and removed its refs, and this one would stay for ever.
      if (ending === "lost") throw new Error("It lost touch with the server, which has given the job to another.");
      try {
        return await repository.remote.push([refspec], ending === "cut off" ? safeForMs : undefined);
      } catch (error) {
        if (ending === "cancelled" || closing.aborted || Date.now() > until) throw error;
        if (!this.#obstacle) say(`Waiting to hand in a job. ${messageOf(error)}`);
        this.#obstacle = `waiting to hand in its work: ${messageOf(error)}`;
      }
    }
  }

  /** The server learns of each request before it is sent, so a worker that dies or is cut off spends nothing unseen. */
  async #admit(likely: Spending): Promise<void> {
    const left = leftOf(this.#input.share, this.#spent);
    if (left.tokens > 0 && left.cost > 0) {
      this.#inFlight = likely;
      await this.#heartbeats.confirm();
      if (!this.#heartbeats.ending) return;
      this.#inFlight = undefined;
    }
    this.#subagent?.stop();
  }

  #count(spent: Spending): void {
    [this.#spent, this.#inFlight] = [sum(this.#spent, spent), undefined];
    void this.#heartbeats.send();
  }

  #heartbeat(): Heartbeat {
    const { progress, updatedAt = Date.now() } = this.#subagent?.run ?? {};
    return {
      worker: this.#worker.name,
      attempt: this.#number,
      spent: this.#spent,
      inFlight: this.#inFlight,
      activity: this.#obstacle ?? (progress ? (progress.activity ?? "handing in its work") : "fetching the project"),
      iterations: progress?.iterations ?? 0,
      elapsedMs: progress?.iterations ? progress.elapsedMs + Date.now() - updatedAt : 0,
      transcript: this.#transcript.commit,
    };
  }

  /** It is only for show, so a push that fails is left. */
  #shareTranscript(subagent: JobSubagent, job: FetchedJob): void {
    const shared = this.#transcript;
    if (shared.pushing || Date.now() - shared.at < TRANSCRIPT_EVERY_MS) return;
    shared.at = Date.now();
    const messages = subagent.transcript();
    if (messages.length === shared.length) return;
    const { remote } = this.#worker.repository;
    const push = async () => {
      const commit = await writeJobCommit(remote.git, messages, job.commit);
      await remote.push([`${commit}:${transcriptRef(this.#input.refs)}`], this.#heartbeats.safeForMs / 4);
      Object.assign(shared, { commit, length: messages.length });
    };
    shared.pushing = push()
      .catch(() => {})
      .finally(() => Object.assign(shared, { pushing: undefined }));
  }
}
