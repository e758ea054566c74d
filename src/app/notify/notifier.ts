import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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

  /** For an interruption that a full disk keeps out of the ledger. Whoever records it later does not tell it again. */
  async tellOfUnrecordedEnd(runId: string, reason: string): Promise<void> {
    const run = this.#ledger.runs.get(runId);
    this.#send({ ...run, status: "interrupted", progress: { ...run.progress, request: undefined, reason } });
    // An empty file needs no room.
    attempt(() => writeFileSync(this.#toldFile(runId), ""));
    await this.idle();
  }

  #toldFile(runId: string): string {
    return join(this.#options.paths.hosts, `${runId}.told`);
  }

  #isNews({ id, status, parentId, progress: { request } }: Run): boolean {
    if (!isActive(status)) {
      if (parentId) return false;
      const wasTold = existsSync(this.#toldFile(id));
      if (wasTold) attempt(() => rmSync(this.#toldFile(id)));
      return !wasTold || status !== "interrupted";
    }
    return request !== undefined && !(request.kind === "question" && (parentId || this.hasParentModel));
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
