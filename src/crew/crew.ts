import type { Ledger } from "../ledger/ledger.ts";
import type { FinalStatus, Run } from "../ledger/run.ts";
import type { StartInput } from "../ledger/spec.ts";
import type { Settings } from "../settings/schema.ts";
import { messageOf } from "../system/errors.ts";
import {
  type AdmissionContext,
  type Admitted,
  admitMessage,
  admitRun,
  type MessageInput,
  planRun,
} from "./admission/admit.ts";
import type { Launch } from "./admission/plan-launch.ts";
import { type Caller, recipientOf } from "./caller.ts";
import { briefing } from "./child/briefing.ts";
import { Child } from "./child/child.ts";
import { compileOutputSchema } from "./child/output-schema.ts";
import type { ChildGuard, ChildTool, Runner } from "./child/runner.ts";
import { ResultInbox, type Wait, type WaitEnd } from "./delivery/result-inbox.ts";
import { ResultPusher } from "./delivery/result-pusher.ts";
import { runsOf, subagentFinder, type Wanted } from "./find-subagent.ts";
import { Detacher, type DetacherParts } from "./host/detacher.ts";
import { orderAbort, orderStop } from "./host/orders.ts";
import type { RunDriver } from "./host/run-driver.ts";
import { RunHost } from "./host/run-host.ts";
import type { Reservations } from "./limits/reservations.ts";
import { hasCostCap, priceNotes } from "./models/prices.ts";
import type { Project } from "./project.ts";
import { newRunId } from "./run-id.ts";
import { isolated, worktreeOf } from "./worktrees/run-worktree.ts";

const POLL_MS = 100;
const STOP_PATIENCE_SECONDS = 20;

export interface CrewParts extends DetacherParts {
  conversation: string;
  project: Project;
  ledger: Ledger;
  runner: Runner;
  guard: ChildGuard;
  /** Read at each launch, so that an edit needs no restart. */
  settings(): Settings;
  toolsFor(child: Child): ChildTool[];
  /** Makes what drives a workflow's run. */
  workflowDriver(run: Run, settings: Settings): RunDriver;
  /** Puts a message into the conversation. Absent: nothing can be pushed, and results wait to be asked for. */
  steer?(text: string): void;
  /** Awaited last when the crew is disposed of, for what the ends of its runs have set off. */
  finishUp?(): Promise<void>;
}

/** One conversation's crew: what the tools and commands act on. */
export class Crew {
  readonly ledger: Ledger;
  readonly inbox: ResultInbox;
  readonly pusher?: ResultPusher;
  readonly project: Project;
  readonly guard: ChildGuard;
  readonly detacher: Detacher;
  /** By workflow: what drives its worktree subagents, where they run on other machines. */
  readonly remoteDrivers = new Map<string | null, (run: Run, settings: Settings) => RunDriver>();
  readonly #parts: CrewParts;
  readonly #host: RunHost;
  readonly #priceNotesGiven = new Set<string>();
  readonly #stopListening: () => void;
  /** Aborted when the ledger refuses a write, and then replaced. */
  #writable = new AbortController();
  #lastFault?: string;
  #timer?: NodeJS.Timeout;
  #waits = 0;
  #disposed = false;

  constructor(parts: CrewParts) {
    this.#parts = parts;
    this.ledger = parts.ledger;
    this.inbox = new ResultInbox(parts.ledger, parts.project.parentApp.isExtension ? "prose" : "json");
    this.project = parts.project;
    this.guard = parts.guard;
    this.pusher = parts.steer && new ResultPusher(parts.conversation, parts.ledger, this.inbox, parts.steer);
    this.#host = new RunHost({ ...parts, inbox: this.inbox });
    this.detacher = new Detacher(this.#host, parts);
    this.#stopListening = parts.ledger.whenUnwritable((error) => {
      this.#host.interruptAll(error.message);
      this.#writable.abort(error);
      this.#writable = new AbortController();
    });
  }

  /** Whether any child lives in this process. */
  get isBusy(): boolean {
    return this.#host.isBusy;
  }

  hosts(runId: string): boolean {
    return this.#host.hosts(runId);
  }

  get reservations(): Reservations {
    return this.#host.reservations;
  }

  /** `alongside` runs in the transaction that admits the run, so that both are recorded or neither. */
  async start(input: StartInput, caller: Caller, alongside?: (runId: string) => void): Promise<Admitted> {
    if (input.outputSchema) await compileOutputSchema(input.outputSchema);
    const id = newRunId();
    const context = this.admissionContext(caller);
    const launch = await planRun(input, context);
    const warnings = await this.#priceNotes(launch, context);
    if (launch.isolate) launch.spec = await isolated(id, launch.spec, this.project);
    const admitted = this.admit(() => {
      alongside?.(id);
      return admitRun(id, input, launch, context);
    });
    // The caller's next edit must not reach the worktree, however long the child is queued.
    const pinned = launch.isolate ? worktreeOf(this.ledger, id, this.project.env)?.pin() : undefined;
    this.launch(id, context.settings, pinned);
    // A fault fails the child, whose result names it.
    await pinned?.catch(() => {});
    await this.detacher.started(id);
    return { ...admitted, notes: [...warnings, ...admitted.notes] };
  }

  message(name: string, input: MessageInput, caller: Caller, alongside?: () => void, settings?: Settings) {
    const context = this.admissionContext(caller, settings);
    const admitted = this.ledger.transaction(() => {
      alongside?.();
      return admitMessage(this.find(name, caller).id, input, context);
    });
    if (admitted.reopened) this.launch(admitted.runId, context.settings);
    this.#host.poll();
    this.#keepPolling();
    return admitted;
  }

  /** The transaction that records a new run. The session may have ended while the run was planned. */
  admit<T>(record: () => T): T {
    this.#checkOpen();
    return this.ledger.transaction(record);
  }

  /** Hosts an admitted run here, unless it is to have a process of its own, or another has claimed it. */
  launch(runId: string, settings: Settings, ready?: Promise<void>): void {
    this.#keepPolling();
    try {
      if (this.detacher.start(runId, ready) || !this.ledger.runs.claim(runId, this.ledger.hostId)) return;
      const run = this.ledger.runs.get(runId);
      const { kind, worktree } = this.ledger.runs.spec(runId);
      const remote = worktree?.id === runId ? this.remoteDrivers.get(run.parentId) : undefined;
      const driverFor = kind === "workflow" ? this.#parts.workflowDriver : remote;
      const hosted = driverFor?.(run, settings) ?? new Child(run, settings, this.#host);
      this.#host.queue.concurrency = settings.concurrency;
      this.#host.launch(runId, hosted, ready);
    } catch (error) {
      // It would stay queued, where no stop reaches it, for as long as this process lives.
      this.#host.fail(runId, error);
    }
  }

  /** In a detached run's own process: starts it, or goes on from where the last process left it. */
  takeUp(runId: string): void {
    const settings = this.#parts.settings();
    const cutOff = this.detacher.receive(runId);
    if (!cutOff) return;
    this.launch(runId, settings);
    this.#carryOn(cutOff);
    this.#host.poll();
  }

  haltDescendants(runId: string, status: FinalStatus): Promise<void> {
    return this.#host.haltDescendants(runId, status);
  }

  /** Resolves once the run has ended, or its host has been given ample time. */
  async stop(name: string, caller: Caller): Promise<void> {
    const runId = this.find(name, caller).id;
    orderStop(this.ledger, runId, "It was stopped by its parent.");
    this.#host.poll();
    await this.wait(caller, {
      runIds: [runId],
      until: "all",
      timeoutSeconds: STOP_PATIENCE_SECONDS,
      ignoreRequests: true,
    });
  }

  async wait(caller: Caller, wait: Omit<Wait, "signal">): Promise<WaitEnd> {
    this.#waits++;
    this.#keepPolling();
    try {
      const ended = wait.ignoreRequests
        ? undefined
        : this.ledger.waits.begin(caller.conversation, recipientOf(caller), wait.runIds);
      // An end that the ledger does not take would be waited for in vain.
      const { signal: writable } = this.#writable;
      const signal = caller.signal ? AbortSignal.any([caller.signal, writable]) : writable;
      const end = await this.inbox.wait(recipientOf(caller), { ...wait, signal });
      writable.throwIfAborted();
      if (!this.#disposed) ended?.();
      if (end === "aborted" && !caller.runId && !caller.runsOutliveAbort && !this.#disposed) {
        orderAbort(this.ledger, caller.conversation);
        this.#host.poll();
      }
      return end;
    } finally {
      this.#waits--;
    }
  }

  /** The run that the caller means by an id, the start of one, or a label. */
  find(name: string, caller: Caller, wanted?: Wanted): Run {
    return subagentFinder(this.ledger, this.#parts.project.workspace, caller, wanted)(name);
  }

  list(caller: Pick<Caller, "conversation" | "runId">): Run[] {
    return runsOf(this.ledger, caller);
  }

  /** Says whether the children here should carry on by themselves, in a successor, if this process is ended. */
  setAutoResume(on: boolean): void {
    if (this.isBusy) this.ledger.runs.setAutoResume(this.ledger.hostId, on);
  }

  /** Takes over from an earlier process of this conversation: restarts what it asked to, and delivers what it could not. */
  resume(isHere = (_run: Run) => true): void {
    this.#carryOn(this.ledger.runs.toAutoResume(this.#parts.conversation).filter(isHere));
    this.#keepPolling();
  }

  #carryOn(runs: readonly Run[]): void {
    const { conversation } = this.#parts;
    for (const { id, parentId } of runs) {
      const { planMode, kind } = this.ledger.runs.spec(id);
      // Its workflow takes it up.
      if (kind === "step") continue;
      const caller = { conversation, runId: parentId ?? undefined, planMode };
      const debt = this.ledger.notices.outstanding(recipientOf(caller)).find(({ runId }) => runId === id);
      try {
        this.message(id, { prompt: briefing.carryOn, notifyParent: debt?.push }, caller);
      } catch (error) {
        // It stays interrupted, and the parent hears so.
        this.#parts.onFault(error);
      }
    }
  }

  async dispose(): Promise<void> {
    this.#disposed = true;
    clearInterval(this.#timer);
    this.#stopListening();
    await this.#host.dispose("Its parent's session ended. message_subagent resumes it from its last saved turn.");
    await this.detacher.idle();
    await this.#parts.finishUp?.();
  }

  /** Pass `settings` where this launch has read them already. */
  admissionContext(caller: Caller, settings?: Settings): AdmissionContext {
    this.#checkOpen();
    return { ledger: this.ledger, project: this.project, settings: settings ?? this.#parts.settings(), caller };
  }

  #checkOpen(): void {
    if (this.#disposed) throw new Error("The session is ending.");
  }

  /** A workflow has said these for its steps. For a cap in the settings they are said at the first launch only. */
  async #priceNotes({ spec, model }: Launch, { settings, project }: AdmissionContext): Promise<string[]> {
    if (spec.kind === "step" || !hasCostCap(spec, settings)) return [];
    const notes = await priceNotes([model, ...spec.fallbacks], settings, project.models);
    const fresh = notes.filter((note) => spec.limits.maxCost !== undefined || !this.#priceNotesGiven.has(note));
    for (const note of fresh) this.#priceNotesGiven.add(note);
    return fresh;
  }

  /** Other processes speak only through the ledger, so it is watched for as long as anything is under way. */
  #keepPolling(): void {
    if (this.#disposed) return;
    this.#timer ??= setInterval(() => {
      try {
        this.ledger.recover();
        if (this.isBusy) this.ledger.pulse();
        this.#host.poll();
        this.inbox.recheck();
        this.#lastFault = undefined;
        if (this.pusher?.tick() || this.isBusy || this.#waits > 0) return;
        clearInterval(this.#timer);
        this.#timer = undefined;
      } catch (error) {
        // A fault that lasts is met at every look.
        if (messageOf(error) !== this.#lastFault) this.#parts.onFault(error);
        this.#lastFault = messageOf(error);
      }
    }, POLL_MS);
  }
}
