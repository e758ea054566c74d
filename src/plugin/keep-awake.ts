import type { SessionCrew } from "../app/session-crew.ts";
import type { Environment } from "../system/environment.ts";

const CLINE_IDLE_MS = 30 * 60_000;
const WAKE_AT = 0.8;
const STILL_WORKING =
  "[crew] Subagents are still working. This note only keeps them alive, and needs no action or comment.";

/**
 * Cline ends a worker that it has not called for 30 minutes, and the children in it. Only a request of the parent makes
 * it call, so shortly before that the parent is sent a note. Should that fail, the children are marked to resume.
 */
export class KeepAwake {
  readonly #idleMs: number;
  readonly #crew: SessionCrew;
  readonly #steer: (text: string) => void;
  readonly #log: (error: unknown) => void;
  #timer?: NodeJS.Timeout;
  #calls = 0;
  #atRisk = false;

  constructor(env: Environment, crew: SessionCrew, steer: (text: string) => void, log: (error: unknown) => void) {
    const given = Number(env.CLINE_PLUGIN_IDLE_TIMEOUT_MS);
    this.#idleMs = Number.isInteger(given) && given > 0 && given < 2 ** 31 ? given : CLINE_IDLE_MS;
    this.#crew = crew;
    this.#steer = steer;
    this.#log = log;
  }

  /** Wraps a call from Cline. Its idle clock stands still meanwhile, and starts anew afterwards. */
  async during<T>(call: () => Promise<T>): Promise<T> {
    this.stop();
    this.#calls++;
    if (this.#atRisk) this.#setAtRisk(false);
    try {
      return await call();
    } finally {
      if (--this.#calls === 0) this.#timer = setTimeout(() => this.#wake(), this.#idleMs * WAKE_AT).unref();
    }
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #wake(): void {
    if (!this.#crew.isBusy) return;
    this.#setAtRisk(true);
    this.#steer(STILL_WORKING);
  }

  #setAtRisk(atRisk: boolean): void {
    this.#atRisk = atRisk;
    try {
      this.#crew.setAutoResume(atRisk);
    } catch (error) {
      this.#log(error);
    }
  }
}
