import type { Paths } from "../cline/files/paths.ts";
import { readManifest } from "../cline/files/user-files.ts";

/** Far quicker than a person answers a prompt. */
const LOOK_MS = 10;

/**
 * Sees whether the user approves calls by hand, as with `--auto-approve false`. Cline tells plugins nothing of that,
 * but its session manifest reads `pending` for as long as a prompt is open.
 */
export class ApprovalWatch {
  readonly #look: () => void;
  #timer?: NodeJS.Timeout;
  #asked = false;

  constructor(paths: Paths, sessionId: string) {
    this.#look = () => {
      this.#asked ||= readManifest(paths, sessionId)?.status === "pending";
    };
  }

  start(): void {
    this.#timer ??= setInterval(this.#look, LOOK_MS).unref();
  }

  /** Whether a prompt was open since `start`. Nothing where it was not started. */
  end(): boolean | undefined {
    const asked = this.#timer && this.#asked;
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#asked = false;
    return asked;
  }
}
