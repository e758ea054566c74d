import { randomUUID } from "node:crypto";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Share } from "../../ledger/shares.ts";
import { attempt } from "../../system/attempt.ts";
import type { Amount, OtherProcesses } from "./reservations.ts";
import type { Release } from "./slots.ts";

const NOTHING: Share = { places: 0, tokens: 0, cost: 0 };
/** Shorter than another process takes to start. */
const LOOK_LASTS_MS = 100;

/**
 * Keeps this process to its conversation's limits while other processes work under them too, as detached runs do.
 * Alone, it writes nothing.
 */
export class SharedLimits implements OtherProcesses {
  readonly conversation: string;
  readonly #ledger: Ledger;
  readonly #reserved: () => Amount;
  readonly #holder = randomUUID();
  readonly #waiting = new Set<{ limit: number; grant(): void }>();
  #places = 0;
  #published = JSON.stringify(NOTHING);
  #look = { at: -Infinity, isShared: false };

  /** `reserved` is what this process has set aside from the conversation's budget. */
  constructor(ledger: Ledger, conversation: string, reserved: () => Amount) {
    this.#ledger = ledger;
    this.conversation = conversation;
    this.#reserved = reserved;
  }

  decide<T>(decide: (elsewhere: Share) => T): T {
    if (!this.#isShared()) return decide(NOTHING);
    const ledger = this.#ledger;
    return ledger.transaction(() => {
      const decision = decide(ledger.shares.ofOtherHosts(this.conversation, ledger.hostId));
      this.#publish();
      return decision;
    });
  }

  /** Resolves once fewer than `limit` of the conversation's subagents work, in all processes. */
  async takePlace(limit: number, signal: AbortSignal): Promise<Release> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const waiter = { limit, grant: resolve };
    const abort = () => this.#waiting.delete(waiter) && reject(signal.reason);
    this.#waiting.add(waiter);
    signal.addEventListener("abort", abort);
    attempt(() => this.recheck());
    await promise.finally(() => signal.removeEventListener("abort", abort));
    let isHeld = true;
    return () => {
      if (isHeld) this.#places--;
      isHeld = false;
      attempt(() => this.recheck());
    };
  }

  /** Call it regularly: another process gives no sign when it lets go, and a busy ledger may have refused a write. */
  recheck(): void {
    if (this.#waiting.size > 0) this.decide(({ places }) => this.#grant(places));
    this.#publish();
  }

  #grant(placesElsewhere: number): void {
    for (const waiter of this.#waiting) {
      // Alone, the process's own queue has decided.
      if (placesElsewhere > 0 && placesElsewhere + this.#places >= waiter.limit) return;
      this.#places++;
      this.#waiting.delete(waiter);
      waiter.grant();
    }
  }

  #isShared(): boolean {
    const [ledger, at] = [this.#ledger, performance.now()];
    if (at - this.#look.at > LOOK_LASTS_MS)
      this.#look = { at, isShared: ledger.shares.hasOtherHosts(this.conversation, ledger.hostId) };
    return this.#look.isShared;
  }

  #publish(): void {
    const isShared = (this.#places > 0 || this.#waiting.size > 0) && this.#isShared();
    const share = isShared ? { places: this.#places, ...this.#reserved() } : NOTHING;
    if (JSON.stringify(share) === this.#published) return;
    this.#ledger.shares.set(this.#holder, this.conversation, this.#ledger.hostId, share);
    this.#published = JSON.stringify(share);
  }
}
