import PQueue from "p-queue";
import type { Ledger } from "../../ledger/ledger.ts";
import { type FinalStatus, isActive } from "../../ledger/run.ts";
import { messageOf, UnwritableError } from "../../system/errors.ts";
import { type LockWaiter, lockWaiter } from "../../system/lock-waits.ts";
import type { Child, ChildHost } from "../child/child.ts";
import type { ChildGuard, ChildTool, Runner } from "../child/runner.ts";
import type { ResultInbox } from "../delivery/result-inbox.ts";
import { Reservations } from "../limits/reservations.ts";
import { SharedLimits } from "../limits/shared-limits.ts";
import { type Release, takeSlot } from "../limits/slots.ts";
import { Throttle } from "../limits/throttle.ts";
import type { Project } from "../project.ts";
import type { RunDriver } from "./run-driver.ts";

/** The children that live in this process, and what they share: the queue, the budgets and the providers. */
export class RunHost implements ChildHost {
  readonly ledger: Ledger;
  readonly runner: Runner;
  readonly guard: ChildGuard;
  readonly project: Project;
  readonly inbox: ResultInbox;
  readonly toolsFor: (child: Child) => ChildTool[];
  readonly queue = new PQueue();
  readonly reservations: Reservations;
  readonly #shared: SharedLimits;
  readonly #children = new Map<string, { child: RunDriver; ended: Promise<void>; isHalted?: boolean }>();
  readonly #throttles = new Map<string, Throttle>();
  /** Runs that could not begin, or whose end the ledger would not take, with the cause. */
  readonly #unrecorded = new Map<string, unknown>();
  #lastOrder = 0;

  constructor(
    parts: Pick<ChildHost, "ledger" | "runner" | "guard" | "project" | "inbox" | "toolsFor"> & { conversation: string },
  ) {
    this.ledger = parts.ledger;
    this.runner = parts.runner;
    this.guard = parts.guard;
    this.project = parts.project;
    this.inbox = parts.inbox;
    this.toolsFor = parts.toolsFor;
    this.#shared = new SharedLimits(parts.ledger, parts.conversation, () => this.reservations.held);
    this.reservations = new Reservations(this.#shared);
  }

  get isBusy(): boolean {
    return this.#children.size + this.#unrecorded.size > 0;
  }

  hosts(runId: string): boolean {
    return this.#children.has(runId) || this.#unrecorded.has(runId);
  }

  /** Sets to work a run that the ledger already shows as queued here. */
  launch(runId: string, child: RunDriver, ready?: Promise<void>): void {
    const ended = lockWaiter
      .run(this.#waiterFor(runId), () => child.drive(ready))
      .catch((error) => this.fail(runId, error))
      .finally(() => {
        // A follow-up may already have put its successor here.
        if (this.#children.get(runId)?.child === child) this.#children.delete(runId);
        this.project.sandbox.release(runId);
        this.inbox.recheck();
      });
    this.#children.set(runId, { child, ended });
  }

  /** Ends a run that nothing drives, as soon as the ledger takes it. */
  fail(runId: string, error: unknown): void {
    this.#unrecorded.set(runId, error);
    if (error instanceof UnwritableError) this.ledger.unrecorded.set(runId, error);
  }

  /** Work that cannot be recorded must not go on. It can be resumed from what was. */
  interruptAll(reason: string): void {
    void this.#halt([...this.#children.keys()], "interrupted", reason);
  }

  /** Acts on what other processes, or this one, have ordered since the last look. */
  poll(): void {
    for (const { id, runId } of this.ledger.orders.since(this.#lastOrder)) {
      this.#lastOrder = id;
      this.#children.get(runId)?.child.readOrders();
    }
    for (const [runId, error] of this.#unrecorded) {
      const status = error instanceof UnwritableError ? "interrupted" : "failed";
      this.ledger.finish(runId, status, { ...this.ledger.runs.get(runId).progress, reason: messageOf(error) });
      this.#unrecorded.delete(runId);
      this.ledger.unrecorded.delete(runId);
    }
    this.reservations.recheck();
    this.#shared.recheck();
  }

  async takeSlot(signal: AbortSignal, urgent: boolean): Promise<Release> {
    // An abort gives the first back by itself.
    const here = await takeSlot(this.queue, signal, urgent);
    const everywhere = await this.#shared.takePlace(this.queue.concurrency, signal);
    return () => {
      everywhere();
      here();
    };
  }

  awaitUser(runIds: readonly string[]): Release {
    const ends = runIds.map((id) => this.#children.get(id)?.child.clockHold?.enter("userAwaited"));
    return () => {
      for (const end of ends) end?.();
    };
  }

  throttleFor(providerId: string): Throttle {
    const throttle = this.#throttles.get(providerId) ?? new Throttle();
    this.#throttles.set(providerId, throttle);
    return throttle;
  }

  async haltDescendants(runId: string, status: FinalStatus): Promise<void> {
    const ids = this.ledger.runs.childrenOf(runId).map(({ id }) => id);
    const isMoving = this.ledger.runs.lineage(runId).some(({ id }) => this.ledger.handedOver.has(id));
    await this.#halt(ids, status, isMoving ? "It goes on in the detached process." : `Its parent, ${runId}, ended.`);
  }

  /** Resolves once nothing of the run works here. */
  interrupt(runId: string, reason: string): Promise<void> {
    return this.#halt([runId], "interrupted", reason);
  }

  async dispose(reason: string): Promise<void> {
    await this.#halt([...this.#children.keys()], "interrupted", reason);
    await this.runner.dispose();
  }

  /** A run that waits for a suspended process says so, and can still be stopped. */
  #waiterFor(runId: string): LockWaiter {
    const { runs, orders } = this.ledger;
    return {
      tell(text) {
        const { status, progress } = runs.get(runId);
        if (isActive(status)) runs.update(runId, { ...progress, activity: text });
        runs.log(runId, "paused", text);
      },
      givesUp: () => this.#children.get(runId)?.isHalted || orders.pending(runId).some(({ kind }) => kind === "stop"),
    };
  }

  async #halt(runIds: readonly string[], status: FinalStatus, reason: string): Promise<void> {
    const living = runIds.flatMap((id) => this.#children.get(id) ?? []);
    for (const hosted of living) {
      hosted.isHalted = true;
      hosted.child.halt(status, reason);
    }
    await Promise.all(living.map(({ ended }) => ended));
  }
}
