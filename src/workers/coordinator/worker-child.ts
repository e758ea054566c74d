import type { Message } from "../../context/messages.ts";
import { briefing } from "../../crew/child/briefing.ts";
import { RunRecorder } from "../../crew/child/run-recorder.ts";
import type { Crew } from "../../crew/crew.ts";
import type { RunDriver } from "../../crew/host/run-driver.ts";
import { Budget, describeGauge, spentGauge } from "../../crew/limits/budget.ts";
import { modelName } from "../../crew/models/choice.ts";
import { randomCode } from "../../crew/run-id.ts";
import { requireWorktree } from "../../crew/worktrees/merging.ts";
import { RunWorktree } from "../../crew/worktrees/run-worktree.ts";
import type { FinalStatus, Progress, Run, SentJob } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";
import { messageOf } from "../../system/errors.ts";
import { treesIn } from "../job-commit.ts";
import {
  briefRef,
  type Heartbeat,
  type JobOutput,
  type JobReport,
  later,
  NOTHING_SPENT,
  ownVersion,
  refsOfRun,
  sum,
  transcriptRef,
} from "../protocol.ts";
import type { Server } from "../server.ts";
import { briefOf } from "./brief.ts";
import { JobBudget } from "./job-budget.ts";
import { JobHandle } from "./job-handle.ts";
import type { JobRefs } from "./job-refs.ts";

/** What the subagents of one workflow share. */
export interface Coordinator {
  crew: Crew;
  server: Server;
  refsFor(repo: string): Promise<JobRefs>;
  /** Those that are at work. */
  children: Set<WorkerChild>;
}

type Ending = { status: FinalStatus } & Partial<Progress>;

/**
 * Drives a worktree subagent whose model and commands run on a worker. It sends the subagent as it stands, and brings
 * the work back into a worktree here. To all else, such as landing, diffs and follow-ups, it is a local subagent.
 */
export class WorkerChild implements RunDriver {
  readonly #run: Run;
  readonly #settings: Settings;
  readonly #coordinator: Coordinator;
  readonly #recorder: RunRecorder;
  readonly #budget: Budget;
  readonly #share: JobBudget;
  readonly #worktree: RunWorktree;
  readonly #leaveGroup: () => void;
  readonly #stop = new AbortController();
  readonly #leave = new AbortController();
  #halted?: Ending;
  #heard?: Heartbeat;
  #shownTranscript?: string;

  constructor(run: Run, settings: Settings, coordinator: Coordinator) {
    const { ledger, project, reservations } = coordinator.crew;
    const spec = ledger.runs.spec(run.id);
    this.#run = run;
    this.#settings = settings;
    this.#coordinator = coordinator;
    this.#recorder = new RunRecorder(ledger, run);
    this.#budget = new Budget(ledger, run.id, settings);
    const { recent, leave } = reservations.join(
      JSON.stringify([modelName(run.progress.model), run.parentId, spec.preset, "workers"]),
    );
    const jobs = () => coordinator.children.size;
    this.#share = new JobBudget({ runId: run.id, budget: this.#budget, reservations, recent, jobs });
    this.#leaveGroup = leave;
    const worktree = requireWorktree(ledger, run.id, project.env);
    this.#worktree = new RunWorktree(worktree, spec, this.#recorder, project, async () => {});
    coordinator.children.add(this);
    if (run.progress.job) this.#share.keep(run.progress.job.share, run.progress.job.charged);
  }

  async drive(ready?: Promise<void>): Promise<void> {
    const { ledger } = this.#coordinator.crew;
    const { id, workspace } = this.#run;
    try {
      await ready;
      for (;;) {
        const { status, ...outcome } = await this.#doJob()
          .catch((error): Ending => this.#halted ?? { status: "failed", reason: messageOf(error) })
          .finally(() => this.#share.release());
        this.#recorder.stopClock();
        if (status === "unfinished") continue;
        const isLanding = status === "completed" && ledger.runs.spec(id).mergedByWorkflow;
        if (status !== "interrupted" && !isLanding && this.#recorder.progress.worktree)
          this.#recorder.save(await this.#worktree.close(workspace, true));
        const hasEnded = ledger.transaction(() => {
          if (status === "completed" && this.#messages().length > 0) return false;
          this.#recorder.finish(status, { text: this.#recorder.progress.text, ...outcome });
          return true;
        });
        if (hasEnded) return;
      }
    } finally {
      this.#share.release();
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
    const stop = this.#coordinator.crew.ledger.orders.pending(this.#run.id).find(({ kind }) => kind === "stop");
    if (stop) this.halt("stopped", stop.body);
  }

  #messages() {
    return this.#coordinator.crew.ledger.orders.pending(this.#run.id).filter(({ kind }) => kind === "message");
  }

  async #doJob(): Promise<Ending | { status: "unfinished" }> {
    const { crew, server, refsFor } = this.#coordinator;
    const recorder = this.#recorder;
    const refs = await refsFor(crew.ledger.runs.spec(this.#run.id).worktree?.repo ?? "");
    const mayBeDone = recorder.progress.job !== undefined;
    const job = recorder.progress.job ?? (await this.#send(refs));
    this.#heard = undefined;
    recorder.save({ activity: "waiting for a worker" });
    const { lostAfterSeconds } = server.settings;
    const input = { version: ownVersion(), refs: job.refs, share: job.share, lostAfterSeconds, mayBeDone };
    const output = await new JobHandle(server, job.id).see(input, {
      stop: this.#stop.signal,
      leave: this.#leave.signal,
      patienceMs: this.#settings.providerRetrySeconds * 1000,
      onHeartbeat: (heartbeat, isAlive) => this.#hear(heartbeat, isAlive, job, refs),
      onWait: (activity) => activity !== recorder.progress.activity && recorder.save({ activity }),
    });
    const ending = output && (await this.#collect(output, job, refs));
    return this.#halted ?? ending ?? { status: "failed", reason: "No worker did its job." };
  }

  async #send(refs: JobRefs): Promise<SentJob> {
    const { crew } = this.#coordinator;
    const { ledger, project } = crew;
    const { id, parentId } = this.#run;
    const recorder = this.#recorder;
    const signal = AbortSignal.any([this.#stop.signal, this.#leave.signal]);
    const onWait = () => recorder.save({ activity: "waiting for other jobs, to keep within a budget" });
    const share = await this.#share.take(signal, onWait);
    const spent = spentGauge(this.#budget.gauges(recorder.current()));
    if (spent) this.halt("limit_reached", `It reached ${describeGauge(spent)}.`);
    this.readOrders();
    signal.throwIfAborted();

    recorder.save({ activity: "sending it to the workers", verification: undefined });
    if (this.#worktree.isLost) await this.#openWorktree();
    const messages = this.#messages();
    const brief = briefOf(crew, id, this.#settings, messages);
    const edit = await requireWorktree(ledger, id, project.env).work();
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

  async #hear(heartbeat: Heartbeat, isAlive: boolean, job: SentJob, refs: JobRefs): Promise<void> {
    const { ledger } = this.#coordinator.crew;
    const { worker, attempt, activity, transcript } = heartbeat;
    const [recorder, before] = [this.#recorder, this.#heard];
    this.#heard = heartbeat;
    ledger.transaction(() => {
      job.charged = this.#share.charge(
        heartbeat.spent,
        heartbeat.iterations - (before?.iterations ?? recorder.progress.iterations),
      );
      if (!isAlive) return recorder.save({ job });
      if (before?.attempt !== attempt) recorder.log("worker", attempt > 1 ? `${worker}, attempt ${attempt}` : worker);
      if (before && before.attempt !== attempt) ledger.runs.replaceMessagesFrom(this.#run.id, job.historyLength, []);
      const isQueued = ledger.runs.get(this.#run.id).status === "queued";
      recorder.save({ job, worker, activity, elapsedMs: heartbeat.elapsedMs }, isQueued ? "running" : undefined);
    });
    if (!transcript || transcript === this.#shownTranscript) return;
    // It is only for show, and the report brings all of it.
    const messages = await refs
      .receive<Message[]>(transcriptRef(job.refs), transcript, job.commit)
      .catch(() => undefined);
    if (messages) ledger.runs.replaceMessagesFrom(this.#run.id, job.historyLength, messages);
    this.#shownTranscript = transcript;
  }

  /** Until its last transaction the job stays on record, so that a resume collects it again. */
  async #collect(
    output: JobOutput,
    job: SentJob,
    refs: JobRefs,
  ): Promise<Ending | { status: "unfinished" } | undefined> {
    const { ledger, project } = this.#coordinator.crew;
    const { id, conversation } = this.#run;
    const recorder = this.#recorder;
    const found = output.report;
    const last = output.lastHeartbeat ?? this.#heard;
    const spent = output.spent ?? (last ? sum(last.spent, last.inFlight) : job.charged);
    const report = found && (await refs.receive<JobReport>(found.ref, found.commit, job.commit));
    const requests = (report?.progress.iterations ?? 0) - (this.#heard?.iterations ?? recorder.progress.iterations);
    ledger.transaction(() => {
      job.charged = this.#share.charge(later(spent, report?.spent), requests);
      recorder.save({ job });
    });
    this.#share.release();
    if (found) {
      await this.#openWorktree();
      await requireWorktree(ledger, id, project.env).apply(await treesIn(refs.remote.git, found.commit, "report"));
    }
    for (const [path, text] of Object.entries(report?.handoffs ?? {})) project.handoffs(conversation).save(path, text);

    ledger.transaction(() => {
      ledger.runs.replaceMessagesFrom(id, job.historyLength, report?.transcript ?? []);
      recorder.save({ job: undefined });
      if (report) this.#record(report, job);
    });
    const hasTranscript = this.#heard?.transcript !== undefined;
    refs.removeLater([
      briefRef(job.refs),
      ...(found ? [found.ref] : []),
      ...(hasTranscript ? [transcriptRef(job.refs)] : []),
    ]);
    if (!report) return output.fault ? { status: "failed", reason: output.fault } : undefined;
    const { status, progress, worker } = report;
    return status === "unfinished"
      ? { status }
      : { status, reason: progress.reason && `On ${worker}: ${progress.reason}` };
  }

  #record({ worker, status, progress, unread, events }: JobReport, job: SentJob): void {
    const { orders, runs } = this.#coordinator.crew.ledger;
    const [recorder, { id }] = [this.#recorder, this.#run];
    const waiting = this.#messages();
    const newer = waiting.filter((order) => order.id > job.lastOrder).map(({ body }) => body);
    const next = [...unread, ...newer];
    orders.remove(waiting);
    for (const text of status === "unfinished" && next.length === 0 ? [briefing.carryOn] : next)
      orders.give(id, "message", text);
    if (!this.#heard) recorder.log("worker", worker);
    for (const { type, detail } of events) recorder.log(type, detail);
    for (const note of progress.notes) recorder.note(`On ${worker}: ${note}`);
    const { model, text, data, verification, iterations, elapsedMs } = progress;
    const published = progress.publications?.map((it) => ({ ...it, sessionId: id })) ?? [];
    if (published.length > 0)
      recorder.save({ publications: [...(recorder.progress.publications ?? []), ...published] });
    const isQueued = runs.get(id).status === "queued";
    recorder.save({ worker, model, text, data, verification, iterations, elapsedMs }, isQueued ? "running" : undefined);
  }

  /** Nothing runs in it, so it is not prepared. */
  #openWorktree(): Promise<void> {
    const { orders } = this.#coordinator.crew.ledger;
    return this.#worktree.open({ ...this.#settings.worktrees, prepare: undefined }, this.#leave.signal, (remains) =>
      orders.give(this.#run.id, "message", briefing.worktreeLost(remains)),
    );
  }
}
