import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import { UNCLAIMED } from "../../ledger/runs.ts";
import { messageOf } from "../../system/errors.ts";
import { offerUnsavedAgain } from "../admission/admit.ts";
import { briefing } from "../child/briefing.ts";
import type { RunHost } from "./run-host.ts";

export interface DetacherParts {
  /** Gives an admitted run a process of its own, and resolves once that has it. Absent in such a process. */
  detach?(runId: string): Promise<void>;
  /** Hears of a fault that has no caller to go to. */
  onFault(error: unknown): void;
}

/** Passes runs from this process to one of their own, and in that process receives them. */
export class Detacher {
  readonly #host: RunHost;
  readonly #parts: DetacherParts;
  readonly #starting = new Map<string, Promise<void>>();

  constructor(host: RunHost, parts: DetacherParts) {
    this.#host = host;
    this.#parts = parts;
  }

  /** Starts the process of an admitted run after `ready`. Returns `false` where the run is to work here. */
  start(runId: string, ready?: Promise<void>): boolean {
    const { ledger } = this.#host;
    const { detach, onFault } = this.#parts;
    if (!detach || !ledger.runs.spec(runId).detached) return false;
    const started = Promise.resolve(ready).then(() => detach(runId));
    this.#starting.set(runId, started);
    started
      .catch((error) => {
        const { status, progress } = ledger.runs.get(runId);
        if (isActive(status)) ledger.finish(runId, "failed", { ...progress, reason: messageOf(error) });
      })
      .catch(onFault)
      .finally(() => this.#starting.get(runId) === started && this.#starting.delete(runId));
    return true;
  }

  /** Call it right after a launch. Resolves once the run's start no longer needs this process, or says why it failed. */
  async started(runId: string): Promise<void> {
    await this.#starting.get(runId);
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.#starting.values());
  }

  /** Moves a run that works here. The requests and commands in flight are cut off. */
  async handOver(runId: string): Promise<void> {
    const { ledger } = this.#host;
    ledger.handedOver.add(runId);
    await this.#host.interrupt(runId, "It was detached.").finally(() => ledger.handedOver.delete(runId));
    // It may have ended by itself just then.
    if (!isActive(ledger.runs.get(runId).status)) return;
    ledger.transaction(() => {
      for (const id of [runId, ...descendantsOf(ledger, runId).map((run) => run.id)])
        ledger.runs.setSpec(id, { ...ledger.runs.spec(id), detached: true });
    });
    this.start(runId);
    await this.started(runId);
  }

  /**
   * Readies the run that this process's keeper holds, which an earlier process may have left halfway. Returns the runs
   * below it that were cut off then, or nothing where the keeper no longer has it.
   */
  receive(runId: string): Run[] | undefined {
    const { ledger, project } = this.#host;
    const { runs, orders, notices } = ledger;
    return ledger.transaction(() => {
      if (runs.hostOf(runId) !== UNCLAIMED + ledger.keeper) return undefined;
      offerUnsavedAgain(runId, ledger, project);
      const hasMessage = orders.pending(runId).some(({ kind }) => kind === "message");
      if (!hasMessage && runs.spec(runId).kind !== "workflow") orders.give(runId, "message", briefing.carryOn);
      const isUntold = ({ id, parentId }: Run) => notices.outstanding(parentId ?? "").some((debt) => debt.runId === id);
      return descendantsOf(ledger, runId).filter((run) => run.status === "interrupted" && isUntold(run));
    });
  }
}

/** Each before those below it. */
function descendantsOf(ledger: Ledger, runId: string): Run[] {
  return ledger.runs.childrenOf(runId).flatMap((run) => [run, ...descendantsOf(ledger, run.id)]);
}
