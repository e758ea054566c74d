import type { Ledger } from "../../ledger/ledger.ts";
import type { Order } from "../../ledger/orders.ts";
import type { Request } from "../../ledger/run.ts";
import { afterAwake } from "../../system/awake-clock.ts";
import type { ResultInbox } from "../delivery/result-inbox.ts";
import type { RunRecorder } from "./run-recorder.ts";

const LOOK_AGAIN_MS = 1_000;

/** One run's end of the ledger's orders: the messages that it has yet to read, and the answers that it waits for. */
export class OrderQueue {
  readonly #runId: string;
  readonly #ledger: Ledger;
  readonly #inbox: ResultInbox;
  readonly #recorder: RunRecorder;
  #onOrders?: (orders: readonly Order[]) => void;

  constructor(runId: string, ledger: Ledger, inbox: ResultInbox, recorder: RunRecorder) {
    this.#runId = runId;
    this.#ledger = ledger;
    this.#inbox = inbox;
    this.#recorder = recorder;
  }

  post(text: string): void {
    this.#ledger.orders.give(this.#runId, "message", text);
  }

  messages(): Order[] {
    return this.#ledger.orders.pending(this.#runId).filter(({ kind }) => kind === "message");
  }

  /** The pending orders. If one answers the open request, that request is settled. */
  check(): Order[] {
    const orders = this.#ledger.orders.pending(this.#runId);
    this.#onOrders?.(orders);
    return orders;
  }

  /**
   * Shows the run as `waiting` until the request is answered. Resolves to nothing when time runs out.
   * `isApproved` says that the user's settings have come to cover the call.
   */
  async ask(
    asked: Request,
    timeoutSeconds: number,
    signal: AbortSignal,
    isApproved?: () => boolean,
  ): Promise<Order | undefined> {
    const request = this.#ledger.transaction(() => {
      const request = this.#ledger.unanswered.add(this.#runId, asked);
      this.#recorder.save({ request }, "waiting");
      this.#ledger.notices.raise(this.#ledger.runs.get(this.#runId), request.kind);
      return request;
    });
    const answers = ({ kind, body }: Order) =>
      request.kind === "question" ? kind === "message" : (kind === "approve" || kind === "deny") && body === request.id;
    this.#inbox.recheck();

    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = () => resolve();
    const cancelTimer = afterAwake(signal.aborted ? 0 : timeoutSeconds * 1000, wake);
    signal.addEventListener("abort", wake);
    this.#onOrders = (orders) => orders.some(answers) && wake();
    const lookAgain = () => {
      try {
        if (!isApproved?.()) return;
        this.#ledger.orders.give(this.#runId, "approve", request.id);
        wake();
      } catch {
        // The ledger is busy, and the next look tries again.
      }
    };
    const looks = setInterval(lookAgain, LOOK_AGAIN_MS);
    await promise;
    clearInterval(looks);
    this.#onOrders = undefined;
    signal.removeEventListener("abort", wake);
    cancelTimer();

    // Read under the lock, so that an answer given at the last moment is either taken or was refused.
    return this.#ledger.transaction(() => {
      const answer = signal.aborted ? undefined : this.#ledger.orders.pending(this.#runId).find(answers);
      if (answer) this.#ledger.orders.remove([answer]);
      if (!signal.aborted) this.#ledger.unanswered.remove(this.#runId, request.id);
      this.#ledger.notices.withdrawRequests(this.#runId);
      this.#recorder.save({ request: undefined }, "running");
      return answer;
    });
  }
}
