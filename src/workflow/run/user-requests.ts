import PQueue from "p-queue";
import { CallApprover } from "../../crew/child/call-approver.ts";
import type { OrderQueue } from "../../crew/child/order-queue.ts";
import type { RunRecorder } from "../../crew/child/run-recorder.ts";
import type { Crew } from "../../crew/crew.ts";
import { randomCode } from "../../crew/run-id.ts";
import type { Request, Run } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";

interface Parts {
  run: Run;
  settings: Settings;
  recorder: RunRecorder;
  orders: OrderQueue;
  signal: AbortSignal;
}

/** What a workflow itself asks of the user. A run shows one request at a time, so parallel steps take turns. */
export class UserRequests {
  readonly #crew: Crew;
  readonly #parts: Parts;
  readonly #turns = new PQueue({ concurrency: 1 });
  readonly #approver: CallApprover;

  constructor(crew: Crew, parts: Parts) {
    const { parentApp } = crew.project;
    this.#crew = crew;
    this.#parts = parts;
    const applicant = { ...parts, spec: crew.ledger.runs.spec(parts.run.id), halt() {} };
    this.#approver = new CallApprover(applicant, parentApp, (text, seconds, isApproved) => {
      const request = { kind: "approval" as const, id: randomCode(4), text, crewCommand: parentApp.crewCommand };
      return parts.orders.ask(request, seconds, parts.signal, isApproved);
    });
  }

  /** Whether anyone could hear of a request, and answer it while the run waits. */
  get canBeAnswered(): boolean {
    const { project, ledger } = this.#crew;
    return !project.hasNoTerminal || Boolean(ledger.runs.spec(this.#parts.run.id).detached);
  }

  /** Rejects where a command needs the user's approval, as a check can, and does not get it. */
  async permit(command: string): Promise<void> {
    const call = { name: "run_commands", input: { commands: [command] }, description: command };
    // Only the extension's settings can hold it up, and otherwise it should not queue behind a gate.
    if (!this.#crew.ledger.runs.spec(this.#parts.run.id).inExtension) return;
    if (await this.#turns.add(() => this.#approver.objectionToLook(call)))
      throw new Error(`The user did not approve this command: ${command}`);
  }

  /** Waits for as long as it takes, and no setting answers for the user. */
  async waitAtGate(request: Omit<Request, "kind">): Promise<void> {
    const { orders, signal } = this.#parts;
    const { crewCommand } = this.#crew.project.parentApp;
    await this.#turns.add(async () => {
      signal.throwIfAborted();
      await orders.ask({ ...request, kind: "approval", crewCommand }, Infinity, signal);
    });
    signal.throwIfAborted();
  }
}
