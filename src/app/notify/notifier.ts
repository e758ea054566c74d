import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import { attempt } from "../../system/attempt.ts";
import { messageOf } from "../../system/errors.ts";
import type { ProjectOptions } from "../project.ts";

const notifiers = new WeakMap<Ledger, Notifier>();

/**
 * Runs the user's `notify` command for what this process writes to the ledger. One process writes each wait and each
 * end, whether it hosts the run or finds its host dead, so each is told once.
 */
export class Notifier {
  /** Whether a top-level run's question has a parent model to answer it. */
  hasParentModel = false;
  readonly #ledger: Ledger;
  readonly #options: ProjectOptions;
  readonly #sending = new Set<Promise<void>>();
  /** By run, the requests that were told of. A run may write the same wait again. */
  readonly #told = new Map<string, Set<string>>();

  /** The one of this ledger. It is at work from the first call. */
  static of(ledger: Ledger, options: ProjectOptions): Notifier {
    const notifier = notifiers.get(ledger) ?? new Notifier(ledger, options);
    notifiers.set(ledger, notifier);
    return notifier;
  }

  private constructor(ledger: Ledger, options: ProjectOptions) {
    this.#ledger = ledger;
    this.#options = options;
    ledger.runs.onStatus = (run) => this.#isNews(run) && this.#send(run);
  }

  mute(): void {
    this.#ledger.runs.onStatus = undefined;
  }

  /** Resolves once the commands under way have ended. */
  async idle(): Promise<void> {
    await Promise.all(this.#sending);
  }

  #isNews({ id, status, parentId, progress: { request } }: Run): boolean {
    if (!isActive(status)) {
      this.#told.delete(id);
      return !parentId;
    }
    if (!request || (request.kind === "question" && (parentId || this.hasParentModel))) return false;
    const told = this.#told.get(id) ?? new Set();
    if (told.has(request.id)) return false;
    this.#told.set(id, told.add(request.id));
    return true;
  }

  #send(run: Run): void {
    const sending = import("./send.ts")
      .then(({ send }) => send(this.#ledger, run, this.#options))
      .catch((error) => {
        const message = `The notify command failed. ${messageOf(error)}`;
        attempt(() => this.#ledger.runs.log(run.id, "notify", message));
        this.#options.log?.(message);
      })
      .finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }
}
