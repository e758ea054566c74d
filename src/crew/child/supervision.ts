import { join } from "node:path";
import { onlyLooks } from "../../catalog/access.ts";
import type { Message } from "../../context/messages.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { FinalStatus } from "../../ledger/run.ts";
import { pathWithin } from "../../system/path-within.ts";
import { oneLine } from "../../text/clip.ts";
import type { CallRecorder } from "../changes/call-recorder.ts";
import { type Budget, describeGauge, type Gauge, nearGauge, spentGauge } from "../limits/budget.ts";
import type { Estimate, RecentSpending, Reservations } from "../limits/reservations.ts";
import type { Remedy, Retries } from "../limits/retries.ts";
import type { Release } from "../limits/slots.ts";
import type { Throttle } from "../limits/throttle.ts";
import { modelName } from "../models/choice.ts";
import { briefing } from "./briefing.ts";
import type { CallApprover } from "./call-approver.ts";
import type { FinalReport } from "./final-report.ts";
import type { Ownership } from "./ownership.ts";
import { heldNote, recordPublications } from "./publication-recorder.ts";
import { Repeats, STOP_AT } from "./repeats.ts";
import type { RunRecorder } from "./run-recorder.ts";
import {
  ALLOWED,
  type ChildGuard,
  type Decision,
  type Hold,
  type HookFeedback,
  type ProviderFault,
  type Reply,
  refused,
  type Supervisor,
  type ToolCall,
  type ToolResult,
  TURN_ENDED,
  type Turn,
} from "./runner.ts";

/** What supervising a turn needs of the child that takes it. */
export interface Supervised {
  /** Its own id, then its ancestors'. */
  readonly lineage: string[];
  readonly recorder: RunRecorder;
  readonly report: FinalReport;
  readonly budget: Budget;
  readonly guard: ChildGuard;
  readonly approver: CallApprover;
  readonly ownership: Ownership;
  readonly calls: CallRecorder;
  readonly retries: Retries;
  readonly warnsOfNoPrice: boolean;
  startClock(): void;
  /** Until `startClock`. */
  pauseClock(): void;
  readOrders(): void;
  halt(status: FinalStatus, reason: string): void;
  apply(remedy: Remedy): void;
}

/** What a request may have to wait for. */
interface Pacing {
  throttle: Throttle;
  reservations: Reservations;
  recent: RecentSpending;
}

/** Watches one turn of a child: meters it, paces it and decides each request and call. */
export class Supervision implements Supervisor {
  /** Whether the turn can be cut short without killing a tool. */
  isRequesting = false;
  readonly #child: Supervised;
  readonly #turn: Turn;
  readonly #ledger: Ledger;
  readonly #pacing: Pacing;
  readonly #repeats = new Repeats();
  /** By the id of each running call that sends something out. */
  readonly #publishing = new Map<string | undefined, ReturnType<typeof recordPublications>>();
  readonly #closed = new AbortController();
  #onPromptSaved?: () => void;
  /** What the attempt in flight holds. */
  #held: Release[] = [];
  #estimate: Estimate = { inputTokens: 1, tokens: 0, cost: 0, isListPrice: false };
  /** Whether the present attempt has taken one of the child's iterations. */
  #isCounted = false;
  #wasRefused = false;
  #wasCut = false;

  constructor(child: Supervised, turn: Turn, ledger: Ledger, pacing: Pacing, onPromptSaved: () => void) {
    this.#child = child;
    this.#turn = turn;
    this.#ledger = ledger;
    this.#pacing = pacing;
    this.#onPromptSaved = onPromptSaved;
  }

  record(messages: Message[]): void {
    this.#ledger.transaction(() => {
      this.#ledger.runs.appendMessages(this.#turn.runId, messages);
      this.#onPromptSaved?.();
    });
    this.#onPromptSaved = undefined;
  }

  async beforeRequest(estimate: Estimate): Promise<Decision> {
    const { recorder } = this.#child;
    this.isRequesting = true;
    this.#estimate = estimate;
    await this.#child.calls.callsEnded();
    this.#child.startClock();
    const gauges = await this.#admit();
    if (this.#turn.signal.aborted) return TURN_ENDED;

    const near = nearGauge(gauges);
    if (near) recorder.note(`It was told to wrap up near ${near.name}, so check that the work is whole.`);
    if (near) return { allowed: true, reminder: briefing.wrapUp(near) };
    if (this.#wasCut) return { allowed: true, reminder: briefing.cutReply };
    return this.#repeats.needsWarning ? { allowed: true, reminder: briefing.repeating } : ALLOWED;
  }

  async beforeAttempt(): Promise<Decision> {
    if (this.#held.length === 0) await this.#admit();
    return this.#turn.signal.aborted ? TURN_ENDED : ALLOWED;
  }

  async attemptFailed(fault: ProviderFault): Promise<void> {
    if (this.#turn.signal.aborted) return;
    this.#wasRefused = true;
    this.#child.recorder.dropStreamed();
    const remedy = this.#child.retries.failed(fault);
    this.#release();
    this.#uncount();
    this.#child.apply(remedy);
  }

  queued(): void {
    this.#child.pauseClock();
    this.#child.recorder.save({ activity: `waiting for its turn at ${this.#turn.model.providerId}` });
  }

  streamed(text: string): void {
    this.#child.recorder.streamed(text);
  }

  afterRequest({ text, calls, usage, hasFailed, isCut }: Reply): void {
    const { recorder, budget } = this.#child;
    this.isRequesting = false;
    if (hasFailed) this.#uncount();
    else if (!this.#wasRefused && !this.#turn.signal.aborted) {
      this.#child.retries.succeeded();
      this.#pacing.recent.add(usage, this.#estimate);
    }
    this.#isCounted = false;
    this.#wasCut = isCut && calls.length === 0 && text.trim() !== "";
    if (this.#wasCut) recorder.note("A reply was cut at the model's output limit, so check that the result is whole.");
    if (usage.unpriced && this.#child.warnsOfNoPrice) {
      recorder.note(
        `maxCost cannot be enforced: ${modelName(this.#turn.model)} has no known price. The other limits hold.`,
      );
    }
    this.#ledger.transaction(() => {
      budget.charge(usage);
      recorder.replied(text);
    });
    // Only now, so that those who wait for its reservation see what it spent.
    this.#release();
    if (calls.length > 0) this.#child.report.wentOn(text);
    if (calls.length > 0) this.#child.guard.expectCalls(this.#turn.runId);
    if (this.#repeats.observe(calls)) {
      const call = oneLine(calls[0]?.description ?? "", 200);
      this.#child.halt(
        "limit_reached",
        `It was stopped for repeating the same call ${STOP_AT} times in a row, with no change in its output: ${call}`,
      );
    }
  }

  async beforeTool(call: ToolCall): Promise<Decision> {
    this.#child.readOrders();
    if (this.#turn.signal.aborted) return TURN_ENDED;
    this.#ledger.transaction(() => this.#child.recorder.called(oneLine(call.description, 160)));
    // Hooks come first, so that the guard and the user judge the call that will run.
    const { refusal, changed, ...feedback } = await this.#child.guard.hooks.before(call, this.#turn);
    const reminder = this.#heed(feedback);
    if (this.#turn.signal.aborted) return TURN_ENDED;
    if (refusal) return refused([refusal, ...feedback.context].join("\n"));
    const decision = await this.#screen(changed ?? call);
    return decision.allowed ? { allowed: true, reminder, replacement: changed?.input } : decision;
  }

  async beforeResult(call: ToolCall, result: ToolResult): Promise<Decision> {
    const entries = result.output as { success?: boolean }[] | undefined;
    this.#publishing.get(call.id)?.((request) => result.isError || entries?.[request]?.success === false);
    this.#publishing.delete(call.id);
    const { output, ...feedback } = await this.#child.guard.hooks.after(call, result, this.#turn);
    return { allowed: true, reminder: this.#heed(feedback), replacement: output };
  }

  /** Returns what the model is to be told. */
  #heed({ context, notes, stop }: HookFeedback): string | undefined {
    for (const note of notes) this.#child.recorder.note(note);
    if (stop) this.#child.halt("stopped", stop);
    return context.join("\n\n") || undefined;
  }

  async #screen(call: ToolCall, wasApproved = false): Promise<Decision> {
    const { guard, ownership, approver } = this.#child;
    const isUnscreened = this.#turn.tools.some(({ name, needsScreening }) => name === call.name && !needsScreening);
    const isDetached = this.#isDetached();
    const screening = isUnscreened ? undefined : await guard.screen(call, { ...this.#turn, isDetached });
    const { publications = [], held } = screening ?? {};
    if (held && publications.length > 0) {
      if (isDetached) return this.#awaitLeave(call, held);
      this.#child.recorder.note(heldNote(publications, held.id));
    }
    if (screening?.refusal) return refused(screening.refusal);
    // The first look spares the user a question about a call that cannot run.
    const denial =
      !screening || onlyLooks(call.name, this.#turn.access)
        ? await approver.objectionToLook(call)
        : (ownership.objection(screening) ??
          (await approver.objectionToChange(call, wasApproved)) ??
          ownership.claim(screening));
    if (screening && denial === undefined && !onlyLooks(call.name, this.#turn.access))
      await this.#child.calls.allowed(call.name, screening);
    // An approval can take longer than the last notice lasts.
    guard.expectCalls(this.#turn.runId);
    if (this.#turn.signal.aborted) return TURN_ENDED;
    if (denial !== undefined) return refused(denial);
    if (publications.length > 0)
      this.#publishing.set(call.id, recordPublications(this.#child.recorder, this.#turn.runId, publications));
    return ALLOWED;
  }

  /** The call is judged anew afterwards, because the files and the rules may have changed in the meantime. */
  async #awaitLeave(call: ToolCall, hold: Hold): Promise<Decision> {
    const denial = await this.#child.approver.objectionToHeld(call, hold);
    if (this.#turn.signal.aborted) return TURN_ENDED;
    return denial === undefined ? this.#screen(call, true) : refused(denial);
  }

  /** Read afresh, because a run can be detached while it works. */
  #isDetached(): boolean {
    return this.#child.lineage.some((id) => this.#ledger.runs.spec(id)?.detached);
  }

  afterTool(name: string, outputDigest: string): void {
    this.#repeats.answered(name, outputDigest);
  }

  filesChanged(absolutePaths: string[]): void {
    const { worktree } = this.#turn;
    const inCheckout = (path: string) => {
      const inside = worktree && pathWithin(worktree.path, path);
      return inside ? join(worktree.repo, inside) : path;
    };
    this.#child.recorder.filesChanged(absolutePaths.map(inCheckout));
  }

  /** A turn can end unaborted while it waits, as when its thread crashes. It must then be given no place. */
  close(): void {
    this.#closed.abort();
    this.#release();
  }

  #release(): void {
    for (const release of this.#held.splice(0)) release();
  }

  /** Waits for the provider and then for the budgets, and counts the attempt. Halts the child where a limit is spent. */
  async #admit(): Promise<Gauge[]> {
    const { recorder, budget, retries } = this.#child;
    const { throttle, reservations, recent } = this.#pacing;
    const signal = AbortSignal.any([this.#turn.signal, this.#closed.signal]);
    const estimate = this.#estimate;
    const claim = { estimate, recent, allowances: () => budget.allowances(estimate.isListPrice) };
    const onWait = () => recorder.save({ activity: "waiting for requests in flight, to keep within a budget" });
    do {
      this.#release();
      signal.throwIfAborted();
      // One that was refused itself has had its remedy.
      const remedy = this.#wasRefused ? undefined : retries.heldUp();
      if (remedy) this.#child.apply(remedy);
      this.#held.push(await throttle.admit(signal, this.#wasRefused));
      this.#held.push(await reservations.reserve(claim, signal, onWait));
    } while (throttle.pausedForMs > 0);
    this.#wasRefused = false;
    if (!signal.aborted) this.#child.startClock();

    // Both are read after the waits, during which a stop may have come or siblings may have spent.
    this.#child.readOrders();
    const gauges = budget.gauges(recorder.current());
    const spent = spentGauge(gauges);
    if (spent) this.#child.halt("limit_reached", `It reached ${describeGauge(spent)}.`);
    if (signal.aborted) {
      this.#release();
      return gauges;
    }
    this.#isCounted = true;
    recorder.save({ iterations: recorder.progress.iterations + 1, activity: "thinking" });
    return gauges;
  }

  /** An attempt that the provider failed is not the child's doing. */
  #uncount(): void {
    const { recorder } = this.#child;
    if (this.#isCounted) recorder.save({ iterations: recorder.progress.iterations - 1 });
    this.#isCounted = false;
  }
}
