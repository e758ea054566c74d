import type { ProviderFault, Supervisor } from "../../crew/child/runner.ts";
import { BrokenStream, faultInConnection, faultInEvent, faultInResponse } from "./faults.ts";
import { lineSplitter } from "./stream-events.ts";

/**
 * A `fetch` for one session. Its supervisor paces every attempt and hears of every fault of the provider's. A refused
 * request is sent again from here until the supervisor ends the turn, so Cline's own retries never begin.
 */
export class PacedFetch {
  /** The HTTP status of the last attempt where that was an error, which Cline drops. */
  status?: number;
  readonly #supervisor: Supervisor;
  readonly #signal: AbortSignal;
  readonly #send: typeof fetch;
  /** Of the last attempt. */
  #fault?: ProviderFault;
  #reported?: ProviderFault;

  constructor(supervisor: Supervisor, signal: AbortSignal, send: typeof fetch = fetch) {
    this.#supervisor = supervisor;
    this.#signal = signal;
    this.#send = send;
  }

  readonly fetch: typeof fetch = async (input, init) => {
    for (;;) {
      await this.#reportCut();
      const decision = await this.#supervisor.beforeAttempt();
      this.#signal.throwIfAborted();
      if (!decision.allowed) throw new Error(decision.reason);
      init?.signal?.throwIfAborted();
      this.status = this.#fault = undefined;
      const outcome = await this.#attempt(input, init);
      if (outcome instanceof Response) return outcome;
      await this.#report(outcome);
      this.#signal.throwIfAborted();
    }
  };

  /** Whether the provider failed the last attempt in a way that may pass. Ask once the session has ended. */
  async endedInFault(): Promise<boolean> {
    await this.#reportCut();
    return this.#fault !== undefined;
  }

  async #attempt(...[input, init]: Parameters<typeof fetch>): Promise<Response | ProviderFault> {
    try {
      const response = await this.#send(input instanceof Request ? input.clone() : input, init);
      if (response.ok) return response.body ? new Response(this.#watched(response.body), response) : response;
      this.status = response.status;
      const body = await response.text();
      return faultInResponse(response, body) ?? new Response(body || null, response);
    } catch (error) {
      const fault = !init?.signal?.aborted && faultInConnection(error);
      if (fault) return fault;
      throw error;
    }
  }

  #watched(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
    const reader = body.getReader();
    const linesIn = lineSplitter();
    return new ReadableStream({
      pull: async (controller) => {
        const { done, value } = await reader.read().catch(async (error) => {
          const fault = faultInConnection(error);
          if (error instanceof BrokenStream && error.fault.kind !== "cut") await this.#report(error.fault);
          else this.#fault ??= fault && { ...fault, kind: "cut" };
          throw error;
        });
        const fault = linesIn(value).map(faultInEvent).find(Boolean);
        if (fault && !this.#fault) await this.#report(fault);
        done ? controller.close() : controller.enqueue(value);
      },
      cancel: (reason) => reader.cancel(reason),
    });
  }

  /** Cline retries some cut streams by itself, so one is reported at that retry, or once Cline has given up. */
  async #reportCut(): Promise<void> {
    if (this.#fault && this.#fault !== this.#reported) await this.#report(this.#fault);
  }

  #report(fault: ProviderFault): Promise<void> {
    this.#reported = this.#fault = fault;
    return this.#supervisor.attemptFailed(fault);
  }
}
