import PQueue from "p-queue";
import { MAX_SECONDS } from "../settings/schema.ts";
import { type Release, takeSlot } from "./slots.ts";

const DEFAULT_PAUSE_MS = 1_000;
/** Longer than Cline's own retries last (14 s), so that no request loses all its attempts to our probing. */
const CALM_MS = 20_000;

/**
 * Paces the requests to one provider. A 429 pauses them all and shrinks the number in flight to what the provider was
 * serving; after a calm spell it grows again. It never retries: Cline's own retries pass through it.
 */
export class Throttle {
  readonly #queue = new PQueue();
  #inFlight = 0;
  #pausedUntil = 0;
  #probeAfterMs = CALM_MS;
  #timer?: NodeJS.Timeout;

  get pausedForMs(): number {
    return Math.max(0, this.#pausedUntil - Date.now());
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

  /** Call it while the refused request still holds its place. */
  refused(retryAfterMs = DEFAULT_PAUSE_MS): void {
    this.#queue.pause();
    this.#queue.concurrency = Math.max(1, Math.min(this.#queue.concurrency, this.#inFlight - 1));
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + Math.min(retryAfterMs, MAX_SECONDS * 1000));
    this.#after(this.pausedForMs, () => {
      this.#queue.start();
      // The places may all be held by requests that hang, so one more opens with time alone, ever more slowly.
      this.#after(this.#probeAfterMs, () => {
        this.#probeAfterMs *= 2;
        this.#queue.concurrency++;
      });
    });
  }

  #after(ms: number, action: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, ms).unref();
  }
}
