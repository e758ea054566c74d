import PQueue from "p-queue";
import { awakeNow } from "../../system/awake-clock.ts";
import type { ProviderFault } from "../child/runner.ts";
import { type Release, takeSlot } from "./slots.ts";

/** So many failures in a row are more than a hiccup. */
export const FEW_TRIES = 3;
const FIRST_PAUSE_MS = 1_000;
const LONGEST_PAUSE_MS = 10_000;
/** How long the number in flight stays lowered after a rate limit. */
const CALM_MS = 20_000;
/** A longer pause makes a fallback worth taking, and a longer silence makes the next failure a new outage. */
const LONG_MS = 60_000;

/**
 * Paces the requests to one provider. A fault pauses them all, for longer each time. A rate limit also shrinks the
 * number in flight to what the provider was serving; after a calm spell it grows again.
 */
export class Throttle {
  /** Whether there is known to be a server at its address. */
  hasAnswered = false;
  /** Of the latest pause. */
  cause = "";
  readonly #queue = new PQueue();
  #inFlight = 0;
  #pausedUntil = 0;
  #outage?: { since: number; pauses: number };
  #probeAfterMs = CALM_MS;
  #timer?: NodeJS.Timeout;

  get pausedForMs(): number {
    return Math.max(0, this.#pausedUntil - Date.now());
  }

  /** When, by `awakeNow`, the failures began that no reply has followed. */
  get failingSince(): number | undefined {
    return this.#presentOutage()?.since;
  }

  get isDown(): boolean {
    return this.pausedForMs > LONG_MS || (this.#presentOutage()?.pauses ?? 0) >= FEW_TRIES;
  }

  async admit(signal: AbortSignal, isRetry: boolean): Promise<Release> {
    const release = await takeSlot(this.#queue, signal, isRetry);
    this.#inFlight++;
    return () => {
      this.#inFlight--;
      if (Date.now() > this.#pausedUntil + CALM_MS) {
        this.#probeAfterMs = CALM_MS;
        this.#queue.concurrency++;
      }
      release();
    };
  }

  served(): void {
    this.hasAnswered = true;
    this.#outage = undefined;
  }

  /** Hears of a failure that nobody will wait for. */
  stillFailing(): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now());
  }

  /** Call it while the refused request still holds its place. */
  refused({ kind, cause, retryAfterMs }: ProviderFault, longestMs: number): void {
    const outage = this.#presentOutage() ?? { since: awakeNow(), pauses: 0 };
    // The requests that were in flight together fail together.
    if (this.pausedForMs === 0 || outage.pauses === 0) outage.pauses++;
    const backoffMs = (pauses: number) => Math.min(FIRST_PAUSE_MS * 2 ** (pauses - 1), LONGEST_PAUSE_MS, longestMs);
    // A provider that keeps saying "at once" is not taken at its word.
    const leastMs = outage.pauses > FEW_TRIES ? backoffMs(outage.pauses - FEW_TRIES) : 0;
    const pauseMs = Math.max(retryAfterMs ?? backoffMs(outage.pauses), leastMs);
    this.#outage = outage;
    this.cause = cause;
    this.hasAnswered ||= kind !== "reset";
    this.#queue.pause();
    if (kind === "rate limit")
      this.#queue.concurrency = Math.max(1, Math.min(this.#queue.concurrency, this.#inFlight - 1));
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + pauseMs);
    this.#after(this.pausedForMs, () => {
      this.#pausedUntil = Math.min(this.#pausedUntil, Date.now());
      this.#queue.start();
      // The places may all be held by requests that hang, so one more opens with time alone, ever more slowly.
      this.#after(this.#probeAfterMs, () => {
        this.#probeAfterMs *= 2;
        this.#queue.concurrency++;
      });
    });
  }

  #presentOutage() {
    return Date.now() < this.#pausedUntil + LONG_MS ? this.#outage : undefined;
  }

  #after(ms: number, action: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, ms).unref();
  }
}
