import type { Message } from "../../context/messages.ts";
import { briefing } from "../../crew/child/briefing.ts";
import type { RunRecorder } from "../../crew/child/run-recorder.ts";
import type { HandoffStore } from "../../handoff/store.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { FinalStatus, Run, SentJob, Spending } from "../../ledger/run.ts";
import { briefRef, type Heartbeat, type JobOutput, type JobReport, later, sum, transcriptRef } from "../protocol.ts";
import type { JobBudget } from "./job-budget.ts";
import type { JobRefs } from "./job-refs.ts";
import type { JobWorktree } from "./job-worktree.ts";

export interface RecordParts {
  ledger: Ledger;
  run: Run;
  recorder: RunRecorder;
  share: JobBudget;
  worktree: JobWorktree;
  handoffs: HandoffStore;
}

export type JobEnding = { status: FinalStatus; reason?: string } | { status: "unfinished" };

export const messagesFor = ({ orders }: Ledger, runId: string) =>
  orders.pending(runId).filter(({ kind }) => kind === "message");

/** Brings what is heard of one job, and at last its work, into its subagent's record here. */
export class JobRecord {
  readonly #job: SentJob;
  readonly #refs: JobRefs;
  readonly #parts: RecordParts;
  #heard?: Heartbeat;
  #shownTranscript?: string;

  constructor(job: SentJob, refs: JobRefs, parts: RecordParts) {
    this.#job = job;
    this.#refs = refs;
    this.#parts = parts;
  }

  /** As far as is known, with a request that may never be answered. */
  spentBy(last = this.#heard): Spending {
    return later(this.#job.charged, last && sum(last.spent, last.inFlight));
  }

  async hear(heartbeat: Heartbeat, isAlive: boolean): Promise<void> {
    const { ledger, run, recorder } = this.#parts;
    const { worker, attempt, activity, iterations, elapsedMs, transcript } = heartbeat;
    const [job, before] = [this.#job, this.#heard];
    ledger.transaction(() => {
      this.#charge(heartbeat.spent, iterations);
      this.#heard = heartbeat;
      if (!isAlive) return;
      if (before?.attempt !== attempt) recorder.log("worker", attempt > 1 ? `${worker}, attempt ${attempt}` : worker);
      if (before && before.attempt !== attempt) ledger.runs.replaceMessagesFrom(run.id, job.historyLength, []);
      // It knows neither figure until it has fetched the job.
      recorder.save({ worker, activity, ...(iterations > 0 && { iterations, elapsedMs }) }, this.#statusOnceBegun());
    });
    if (!transcript || transcript === this.#shownTranscript) return;
    // It is only for show, and the report brings all of it.
    const messages = await this.#refs
      .receive<Message[]>(transcriptRef(job.refs), transcript, job.commit)
      .catch(() => undefined);
    if (messages) ledger.runs.replaceMessagesFrom(run.id, job.historyLength, messages);
    this.#shownTranscript = transcript;
  }

  /** Until its last transaction the job stays on record, so that a resume collects it again. */
  async collect({ report: found, spent, fault, lastHeartbeat }: JobOutput): Promise<JobEnding | undefined> {
    const { ledger, run, recorder, share, worktree, handoffs } = this.#parts;
    const [job, refs] = [this.#job, this.#refs];
    const report = found && (await refs.receive<JobReport>(found.ref, found.commit, job.commit));
    const total = report ? later(report.spent, spent) : (spent ?? this.spentBy(lastHeartbeat));
    ledger.transaction(() => this.#charge(total, report?.progress.iterations ?? 0));
    share.release();
    if (found) await worktree.takeIn(await refs.workIn(found.commit));
    for (const [path, text] of Object.entries(report?.handoffs ?? {})) handoffs.save(path, text);

    ledger.transaction(() => {
      ledger.runs.replaceMessagesFrom(run.id, job.historyLength, report?.transcript ?? []);
      recorder.save({ job: undefined });
      if (report) this.#record(report);
    });
    const hasTranscript = this.#heard?.transcript !== undefined;
    refs.removeLater([
      briefRef(job.refs),
      ...(found ? [found.ref] : []),
      ...(hasTranscript ? [transcriptRef(job.refs)] : []),
    ]);
    if (!report) return fault ? { status: "failed", reason: fault } : undefined;
    const { status, progress, worker } = report;
    return status === "unfinished"
      ? { status }
      : { status, reason: progress.reason && `On ${worker}: ${progress.reason}` };
  }

  #charge(total: Spending, iterations: number): void {
    const { recorder, share } = this.#parts;
    const job = this.#job;
    job.charged = share.charge(total, iterations - (this.#heard?.iterations ?? recorder.progress.iterations));
    recorder.save({ job });
  }

  #record({ worker, status, progress, unread, events }: JobReport): void {
    const { ledger, run, recorder } = this.#parts;
    const waiting = messagesFor(ledger, run.id);
    const newer = waiting.filter((order) => order.id > this.#job.lastOrder).map(({ body }) => body);
    const next = [...unread, ...newer];
    ledger.orders.remove(waiting);
    for (const text of status === "unfinished" && next.length === 0 ? [briefing.carryOn] : next)
      ledger.orders.give(run.id, "message", text);
    if (!this.#heard) recorder.log("worker", worker);
    for (const { type, detail } of events) recorder.log(type, detail);
    for (const note of progress.notes) recorder.note(`On ${worker}: ${note}`);
    const { model, text, data, verification, iterations, elapsedMs } = progress;
    const published = progress.publications?.map((it) => ({ ...it, sessionId: run.id })) ?? [];
    if (published.length > 0)
      recorder.save({ publications: [...(recorder.progress.publications ?? []), ...published] });
    recorder.save({ worker, model, text, data, verification, iterations, elapsedMs }, this.#statusOnceBegun());
  }

  #statusOnceBegun(): "running" | undefined {
    const { ledger, run } = this.#parts;
    return ledger.runs.get(run.id).status === "queued" ? "running" : undefined;
  }
}
