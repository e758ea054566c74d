import { RunRecorder } from "../../crew/child/run-recorder.ts";
import type { Crew } from "../../crew/crew.ts";
import type { RunDriver } from "../../crew/host/run-driver.ts";
import { Budget, describeGauge, spentGauge } from "../../crew/limits/budget.ts";
import { modelName } from "../../crew/models/choice.ts";
import { randomCode } from "../../crew/run-id.ts";
import type { FinalStatus, Run, SentJob } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";
import { messageOf } from "../../system/errors.ts";
import { NOTHING_SPENT, ownVersion, refsOfRun } from "../protocol.ts";
import type { Server } from "../server.ts";
import { briefOf } from "./brief.ts";
import { JobBudget } from "./job-budget.ts";
import { JobHandle } from "./job-handle.ts";
import { type JobEnding, JobRecord, messagesFor, type RecordParts } from "./job-record.ts";
import type { JobRefs } from "./job-refs.ts";
import { JobWorktree } from "./job-worktree.ts";

/** What the subagents of one workflow share. */
export interface Coordinator {
  crew: Crew;
  server: Server;
  refsFor(repo: string): Promise<JobRefs>;
  excludesOf(repo: string): Promise<string>;
  /** Those that are at work. */
  children: Set<WorkerChild>;
}

/**
 * Drives a worktree subagent whose model and commands run on a worker. It sends the subagent as it stands, and brings
 * the work back into a worktree here. To all else, such as landing, diffs and follow-ups, it is a local subagent.
 */
export class WorkerChild implements RunDriver {
  readonly #settings: Settings;
  readonly #coordinator: Coordinator;
  readonly #parts: RecordParts;
  readonly #budget: Budget;
  readonly #leaveGroup: () => void;
  readonly #stop = new AbortController();
  readonly #leave = new AbortController();
  #halted?: { status: FinalStatus; reason: string };

  constructor(run: Run, settings: Settings, coordinator: Coordinator) {
    const { ledger, project, reservations } = coordinator.crew;
    this.#settings = settings;
    this.#coordinator = coordinator;
    this.#budget = new Budget(ledger, run.id, settings);
    const { recent, leave } = reservations.join(
      JSON.stringify([modelName(run.progress.model), run.parentId, ledger.runs.spec(run.id).preset, "workers"]),
    );
    this.#leaveGroup = leave;
    const jobs = () => coordinator.children.size;
    const share = new JobBudget({ runId: run.id, budget: this.#budget, reservations, recent, jobs });
    const recorder = new RunRecorder(ledger, run);
    const worktree = new JobWorktree(run, recorder, settings, coordinator.crew);
    this.#parts = { ledger, run, recorder, share, worktree, handoffs: project.handoffs(run.conversation) };
    coordinator.children.add(this);
    if (run.progress.job) share.keep(run.progress.job.share, run.progress.job.charged);
  }

  async drive(ready?: Promise<void>): Promise<void> {
    const { ledger, run, recorder, share, worktree } = this.#parts;
    try {
      await ready;
      for (;;) {
        const { status, ...outcome } = await this.#doJob()
          .catch((error): JobEnding => this.#halted ?? { status: "failed", reason: messageOf(error) })
          .finally(() => share.release());
        if (status === "unfinished") continue;
        const isLanding = status === "completed" && ledger.runs.spec(run.id).mergedByWorkflow;
        // A job that is still out will need its starting point.
        if (status !== "interrupted" && !isLanding && !recorder.progress.job) await worktree.close();
        const hasEnded = ledger.transaction(() => {
          if (status === "completed" && messagesFor(ledger, run.id).length > 0) return false;
          recorder.finish(status, { text: recorder.progress.text, ...outcome });
          return true;
        });
        if (hasEnded) return;
      }
    } finally {
      share.release();
      this.#leaveGroup();
      this.#coordinator.children.delete(this);
    }
  }

  /** A job that is out goes on through an interruption, for a resume to collect. */
  halt(status: FinalStatus, reason: string): void {
    this.#halted ??= { status, reason };
    (status === "interrupted" ? this.#leave : this.#stop).abort();
  }

  readOrders(): void {
    const { ledger, run } = this.#parts;
    const stop = ledger.orders.pending(run.id).find(({ kind }) => kind === "stop");
    if (stop) this.halt("stopped", stop.body);
  }

  async #doJob(): Promise<JobEnding> {
    const { server, refsFor } = this.#coordinator;
    const { ledger, run, recorder } = this.#parts;
    const refs = await refsFor(ledger.runs.spec(run.id).worktree?.repo ?? "");
    const wasOut = recorder.progress.job !== undefined;
    const job = recorder.progress.job ?? (await this.#send(refs));
    const record = new JobRecord(job, refs, this.#parts);
    recorder.save({ activity: "waiting for a worker" });
    const { lostAfterSeconds } = server.settings;
    const input = (isAgain: boolean) => ({
      version: ownVersion(),
      refs: job.refs,
      share: job.share,
      lostAfterSeconds,
      spentBefore: wasOut || isAgain ? record.spentBy() : undefined,
    });
    const output = await new JobHandle(server, job.id).see(input, {
      stop: this.#stop.signal,
      leave: this.#leave.signal,
      patienceMs: this.#settings.providerRetrySeconds * 1000,
      onHeartbeat: (heartbeat, isAlive) => record.hear(heartbeat, isAlive),
      onWait: (activity) => activity !== recorder.progress.activity && recorder.save({ activity }),
    });
    const ending = output && (await record.collect(output));
    // Otherwise a resume would pay for the finished subagent to say so again.
    if (ending?.status === "completed") return ending;
    return this.#halted ?? ending ?? { status: "failed", reason: "No worker did its job." };
  }

  async #send(refs: JobRefs): Promise<SentJob> {
    const { ledger, run, recorder, worktree } = this.#parts;
    const { id, parentId } = run;
    const signal = AbortSignal.any([this.#stop.signal, this.#leave.signal]);
    const onWait = () => recorder.save({ activity: "waiting for other jobs, to keep within a budget" });
    const share = await this.#parts.share.take(signal, onWait);
    const spent = spentGauge(this.#budget.gauges(recorder.current()));
    if (spent) this.halt("limit_reached", `It reached ${describeGauge(spent)}.`);
    this.readOrders();
    signal.throwIfAborted();

    recorder.save({ activity: "sending it to the workers", verification: undefined });
    const repo = ledger.runs.spec(id).worktree?.repo ?? "";
    const [edit, excludes] = await Promise.all([worktree.work(), this.#coordinator.excludesOf(repo)]);
    const messages = messagesFor(ledger, id);
    const brief = briefOf(this.#coordinator.crew, id, this.#settings, messages, excludes);
    const name = `${id}-${randomCode(4)}`;
    const place = `${refsOfRun(parentId ?? id)}/${name}`;
    const job: SentJob = {
      id: `crew/${parentId}/${name}`,
      refs: place,
      commit: await refs.send(place, brief, edit),
      lastOrder: messages.at(-1)?.id ?? 0,
      historyLength: brief.history.length,
      share,
      charged: NOTHING_SPENT,
    };
    signal.throwIfAborted();
    // Before the start, so that no job is ever out without a record.
    recorder.save({ job });
    return job;
  }
}
