import type { Ledger } from "../../ledger/ledger.ts";
import type { FinalStatus, Progress, Request, Run } from "../../ledger/run.ts";
import { accessOf, type RunSpec } from "../../ledger/spec.ts";
import type { Settings } from "../../settings/schema.ts";
import { afterAwake } from "../../system/awake-clock.ts";
import { messageOf } from "../../system/errors.ts";
import { CallRecorder } from "../changes/call-recorder.ts";
import { takeStock } from "../changes/run-changes.ts";
import type { ResultInbox } from "../delivery/result-inbox.ts";
import type { RunDriver } from "../host/run-driver.ts";
import { Budget } from "../limits/budget.ts";
import type { Reservations } from "../limits/reservations.ts";
import { type Remedy, Retries } from "../limits/retries.ts";
import type { Release } from "../limits/slots.ts";
import type { Throttle } from "../limits/throttle.ts";
import { modelName } from "../models/choice.ts";
import type { Project } from "../project.ts";
import { randomCode } from "../run-id.ts";
import { guardWithSandbox, hasReadOnlySandbox, shellForRun } from "../sandboxing.ts";
import { RunVerifier } from "../verifying/run-verifier.ts";
import { VerdictCheck } from "../verifying/verdict-check.ts";
import { isNeededBelow, RunWorktree, unmergedBelow, worktreeOf } from "../worktrees/run-worktree.ts";
import { Background } from "./background.ts";
import { briefing } from "./briefing.ts";
import { CallApprover } from "./call-approver.ts";
import { ClockHold } from "./clock-hold.ts";
import { FinalReport } from "./final-report.ts";
import { OrderQueue } from "./order-queue.ts";
import { Ownership } from "./ownership.ts";
import { namingPublications } from "./publication-recorder.ts";
import { ReplyCheck } from "./reply-check.ts";
import { RunRecorder } from "./run-recorder.ts";
import type { ChildGuard, ChildTool, Runner, TurnEnd } from "./runner.ts";
import { type Supervised, Supervision } from "./supervision.ts";
import { turnOf } from "./turn.ts";

const STARTING_SECONDS = 300;
const LOG_WAITS_EVERY_MS = 60_000;

export interface ChildHost {
  ledger: Ledger;
  runner: Runner;
  guard: ChildGuard;
  project: Project;
  inbox: ResultInbox;
  reservations: Reservations;
  /** A place among those that `concurrency` allows. `urgent` goes to the front. */
  takeSlot(signal: AbortSignal, urgent: boolean): Promise<Release>;
  /** Tells these runs that the user is awaited, until the result is called. */
  awaitUser(runIds: readonly string[]): Release;
  throttleFor(providerId: string): Throttle;
  toolsFor(child: Child): ChildTool[];
  /** Resolves once no descendant of the run is active here. */
  haltDescendants(runId: string, status: FinalStatus): Promise<void>;
}

type Ending = { status: FinalStatus } & Partial<Progress>;

/**
 * Drives one run from the queue to its end. Whatever the child is to hear (its task, a steer, a correction) is a
 * message in its queue of orders, and each batch of them starts a new turn on the saved history. So steering, following up,
 * changing model and resuming after a crash are all the same step.
 */
export class Child implements Supervised, RunDriver {
  readonly run: Run;
  readonly recorder: RunRecorder;
  readonly report = new FinalReport();
  readonly budget: Budget;
  readonly guard: ChildGuard;
  readonly approver: CallApprover;
  readonly ownership: Ownership;
  readonly calls: CallRecorder;
  readonly retries: Retries;
  readonly warnsOfNoPrice: boolean;
  readonly background: Background;
  readonly settings: Settings;
  readonly clockHold = new ClockHold({
    isRunning: () => this.recorder.isClockRunning,
    pause: () => this.pauseClock(),
    start: () => this.startClock(),
  });
  readonly #host: ChildHost;
  /** Its own id, then its ancestors'. */
  readonly lineage: string[];
  readonly #orders: OrderQueue;
  readonly #replyCheck: ReplyCheck;
  readonly #verifier: RunVerifier;
  readonly #verdictCheck: VerdictCheck;
  readonly #worktree?: RunWorktree;
  readonly #life = new AbortController();
  #lastWait?: number;
  #halted?: Ending;
  #slot?: Release;
  #cancelDeadline?: () => void;
  /** What the child is doing now, and whether a new message may cut it short. */
  #step = { cut: new AbortController(), yieldsToMessage: (): boolean => false };

  constructor(run: Run, settings: Settings, host: ChildHost) {
    this.run = run;
    this.settings = settings;
    this.#host = host;
    this.lineage = [run, ...host.ledger.runs.lineage(run.parentId)].map(({ id }) => id);
    this.recorder = new RunRecorder(host.ledger, run);
    this.budget = new Budget(host.ledger, run.id, settings);
    this.#orders = new OrderQueue(run.id, host.ledger, host.inbox, this.recorder);
    const { spec } = this;
    const { fallbacks } = spec;
    const { env } = host.project;
    const sandboxed = () => ({ runId: run.id, spec: this.spec, settings });
    const shell = namingPublications(shellForRun(host.project, sandboxed), host.guard, this.recorder, run.id);
    const project = { ...host.project, shell };
    this.guard = guardWithSandbox(host.guard, project.sandbox, sandboxed);
    const worktree = spec.worktree && worktreeOf(host.ledger, run.id, env);
    this.#worktree =
      worktree && new RunWorktree(worktree, spec, this.recorder, project, (command) => this.#permitCommand(command));
    this.#replyCheck = new ReplyCheck(this.recorder, project, (command) => this.#permitCommand(command));
    this.approver = new CallApprover(this, host.project.parentApp, (...request) => this.#ask("approval", ...request));
    this.#verifier = new RunVerifier(this, host.ledger, host.project, this.#life.signal);
    this.#verdictCheck = new VerdictCheck(this.#verifier, () => host.ledger.runs.transcript(run.id));
    this.background = new Background(host.ledger, run.id, this.recorder);
    this.ownership = new Ownership(host.ledger, run.id, spec.worktree?.path ?? run.workspace);
    const recorded = worktree || settings.backend === "remote" ? undefined : spec.cwd;
    this.calls = new CallRecorder(run.id, recorded, env, this.recorder);
    // A workflow says it once for all its steps, before they begin.
    this.warnsOfNoPrice = this.budget.isCostCapChosen && spec.kind !== "step";
    this.retries = new Retries(run.progress.model, fallbacks, settings.providerRetrySeconds, (key) =>
      host.throttleFor(key),
    );
  }

  /** Read afresh, because a plan-mode message to it or to an ancestor changes it. */
  get spec(): RunSpec {
    const { runs } = this.#host.ledger;
    const specs = this.lineage.map((id) => runs.spec(id));
    const inExtension = specs.some((spec) => spec?.inExtension);
    return { ...(specs[0] as RunSpec), planMode: specs.some((spec) => spec?.planMode), inExtension };
  }

  /** Aborted when what the child is doing now is cut short. */
  get signal(): AbortSignal {
    return this.#step.cut.signal;
  }

  async drive(ready?: Promise<void>): Promise<void> {
    try {
      // An earlier task of its own may have left processes running, and so may its subagents.
      if (this.run.usage.tokens > 0 || this.spec.access.subagents) this.background.watch();
      if (ready) await ready;
      await this.#takeSlot(false);
      this.recorder.save({ activity: "starting" }, "running");
      for (;;) {
        await this.#worktree?.open(this.settings.worktrees, this.#life.signal, (remains) =>
          this.#orders.post(briefing.worktreeLost(remains)),
        );
        await this.#verifier.begin();
        if (!this.#cancelDeadline)
          this.#setDeadline(STARTING_SECONDS, "failed", `Its session did not start within ${STARTING_SECONDS} s.`);
        const ending = await this.#advance(await this.#takeTurn());
        if (ending && (await this.#end(ending))) return;
      }
    } catch (error) {
      await this.#end(this.#halted ?? { status: "failed", reason: messageOf(error) });
    } finally {
      this.background.release();
      this.#cancelDeadline?.();
      this.#slot?.();
      await this.#verifier.end();
    }
  }

  /** The queue and the SDK's start are not the child's doing, so its time runs from its first request. */
  startClock(): void {
    if (!this.recorder.startClock()) return;
    const { timeoutSeconds } = this.budget.limits;
    const left = timeoutSeconds - this.recorder.progress.elapsedMs / 1000;
    this.#setDeadline(left, "limit_reached", `It reached timeoutSeconds (${timeoutSeconds}).`);
  }

  pauseClock(): void {
    this.recorder.stopClock();
    this.#cancelDeadline?.();
  }

  halt(status: FinalStatus, reason: string): void {
    this.#halted ??= { status, reason };
    this.#life.abort();
    this.#step.cut.abort();
  }

  readOrders(): void {
    const orders = this.#orders.check();
    const stop = orders.find(({ kind }) => kind === "stop");
    if (stop) this.halt("stopped", stop.body);
    else if (this.#step.yieldsToMessage() && orders.some(({ kind }) => kind === "message")) this.#step.cut.abort();
  }

  apply(remedy: Remedy): void {
    const { model } = this.recorder.progress;
    if (remedy.kind === "give up") this.halt("failed", remedy.cause);
    else if (remedy.kind === "fall back") {
      this.recorder.note(`${modelName(remedy.model)} took over from ${modelName(model)}: ${remedy.cause}`);
      this.recorder.save({ model: remedy.model });
      this.#orders.post(briefing.takeOver);
      this.#step.cut.abort();
    } else {
      // An outage is not the child's doing, and providerRetrySeconds bounds it.
      this.pauseClock();
      this.recorder.save({ activity: `waiting for ${model.providerId}: ${remedy.cause}` });
      if (Date.now() - (this.#lastWait ?? 0) < LOG_WAITS_EVERY_MS) return;
      this.#lastWait = Date.now();
      this.recorder.log("paused", `${model.providerId}: ${remedy.cause}`);
    }
  }

  /** A check or `prepare` runs code that a model may have edited, so the extension takes it for any other command. */
  async #permitCommand(command: string): Promise<void> {
    this.#life.signal.throwIfAborted();
    this.#step = { cut: new AbortController(), yieldsToMessage: () => false };
    const call = { name: "run_commands", input: { commands: [command] }, description: command };
    if (await this.approver.objectionToLook(call)) throw new Error(`The user did not approve this command: ${command}`);
  }

  /** Resolves to the parent's answer, or to nothing when none came in time. */
  async askParent(question: string): Promise<string | undefined> {
    if (this.#orders.messages().length > 0) throw new Error("A message from your parent follows. Read it first.");
    // A subagent that never answers its own subagent would wait for it in turn.
    const seconds = this.spec.detached && !this.run.parentId ? Infinity : this.settings.answerTimeoutSeconds;
    return (await this.#ask("question", question, seconds))?.body;
  }

  /** Gives up the child's place in the queue while it waits, so that those it waits for can run. */
  async withoutSlot<T>(wait: () => Promise<T>): Promise<T> {
    this.#slot?.();
    const endIdling = this.clockHold.enter("idle");
    try {
      return await wait();
    } finally {
      await this.#takeSlot(true).finally(endIdling);
    }
  }

  #setDeadline(seconds: number, status: FinalStatus, reason: string): void {
    this.#cancelDeadline?.();
    // The time used is rounded, which could leave the limit not quite spent.
    this.#cancelDeadline = afterAwake(Math.max(0, seconds * 1000) + 2, () => this.halt(status, reason));
  }

  #ask(kind: Request["kind"], text: string, seconds: number, isApproved?: () => boolean) {
    const request = { kind, id: randomCode(4), text, crewCommand: this.#host.project.parentApp.crewCommand };
    // A wait without end must not use up a time limit instead.
    const answered = seconds === Infinity ? this.#host.awaitUser(this.lineage) : undefined;
    return this.withoutSlot(() => this.#orders.ask(request, seconds, this.signal, isApproved)).finally(answered);
  }

  async #takeSlot(urgent: boolean): Promise<void> {
    this.#slot = await this.#host.takeSlot(this.#life.signal, urgent);
  }

  async #takeTurn(): Promise<TurnEnd> {
    this.#life.signal.throwIfAborted();
    const { ledger, runner } = this.#host;
    const { spec, run } = this;
    const messages = this.#orders.messages();
    const history = ledger.runs.transcript(run.id);
    const cut = new AbortController();
    const tools = this.calls.around(this.#host.toolsFor(this));
    const isSandboxed = accessOf(spec).readOnlyShell && hasReadOnlySandbox(this.#host.project.sandbox, this.settings);
    const turn = { ...turnOf(this, spec, history, messages, isSandboxed), tools, signal: cut.signal };
    const { reservations } = this.#host;
    const alike = reservations.join(JSON.stringify([modelName(turn.model), run.parentId, spec.preset]));
    const pacing = { throttle: this.retries.throttle, reservations, recent: alike.recent };
    const supervision = new Supervision(this, turn, ledger, pacing, () => ledger.orders.remove(messages));
    this.#step = { cut, yieldsToMessage: () => supervision.isRequesting };
    try {
      return await runner.run(turn, supervision);
    } finally {
      supervision.close();
      alike.leave();
      await this.calls.callsEnded();
    }
  }

  /** How the run ends after this turn. Nothing where its queue of orders holds more for it. */
  async #advance(end: TurnEnd): Promise<Ending | undefined> {
    this.#life.signal.throwIfAborted();
    if (end.kind === "overflowed") return void this.#orders.post(briefing.refolded);
    if (end.kind === "failed") {
      const remedy = end.modelFault ? this.retries.abandon(end.cause) : undefined;
      return remedy?.kind === "fall back" ? void this.apply(remedy) : { status: "failed", reason: end.cause };
    }
    if (end.kind === "replied") await this.#hearFromChildren();
    if (end.kind === "replied" && this.#worktree?.isLost) return undefined;
    if (end.kind === "paused") this.report.paused(end.text);
    if (this.#orders.messages().length > 0) {
      if (end.kind === "replied") this.report.wentOn(end.text);
      return undefined;
    }
    if (end.kind === "paused") return void this.#orders.post(briefing.paused);
    if (end.kind === "retry") return void this.#orders.post(briefing.tryAgain);
    if (end.kind === "aborted") return { status: "stopped", reason: "A hook or another plugin cancelled its session." };

    // A reply that must fit a schema is asked for again instead.
    const text = this.spec.outputSchema ? end.text : this.report.endingWith(end.text);
    const check = () => this.#replyCheck.check(text, this.spec, this.#life.signal);
    // A check may write too, as a formatter does.
    let verdict = await (this.spec.check ? this.calls.during(check) : check());
    if (this.spec.verify && "status" in verdict && verdict.status === "completed") {
      this.#life.signal.throwIfAborted();
      this.#step = { cut: new AbortController(), yieldsToMessage: () => false };
      verdict = await this.#verdictCheck.check(verdict);
    }
    return "correction" in verdict ? void this.#orders.post(verdict.correction) : verdict;
  }

  /** A child is not done while its own children owe it a result. */
  async #hearFromChildren(): Promise<void> {
    const { ledger, inbox } = this.#host;
    const { id } = this.run;
    const runIds = ledger.notices.outstanding(id).flatMap(({ runId, push }) => (push ? runId : []));
    if (runIds.length === 0) return;
    const cut = new AbortController();
    this.#step = { cut, yieldsToMessage: () => true };
    this.readOrders();
    this.recorder.save({ activity: "waiting for its subagents" });
    const ended = ledger.waits.begin(this.run.conversation, id, runIds);
    await this.withoutSlot(() => inbox.wait(id, { runIds, until: "all", signal: cut.signal }).finally(ended));
    ledger.transaction(() => {
      const news = inbox.announce(id);
      if (news) this.#orders.post(news.text);
    });
  }

  /** Refuses to complete where a message came in at the last moment. */
  async #end({ status, ...outcome }: Ending): Promise<boolean> {
    const { ledger } = this.#host;
    await this.#host.haltDescendants(this.run.id, status === "interrupted" ? status : "stopped");
    if (status === "completed" && this.#worktree?.isLost) return false;
    if (status !== "completed") await Promise.all([this.background.end(), this.#verifier.end()]);
    const stranded = this.spec.access.subagents ? unmergedBelow(ledger, this.run.id) : [];
    if (stranded.length > 0) this.recorder.note(`It did not merge the work of its subagents: ${stranded.join(", ")}.`);
    // A process that is ending has no time for git, and a merge takes stock by itself.
    if (this.#worktree && status !== "interrupted" && !(status === "completed" && this.spec.mergedByWorkflow))
      this.recorder.save(await this.#worktree.close(this.run.workspace, !isNeededBelow(ledger, this.run.id)));
    if (!this.#worktree && status !== "interrupted")
      await takeStock(ledger, this.run.id, this.recorder, this.#host.project.env);
    if (status === "completed") await this.background.note();
    return ledger.transaction(() => {
      if (status === "completed" && this.#orders.messages().length > 0) return false;
      this.recorder.finish(status, outcome);
      return true;
    });
  }
}
