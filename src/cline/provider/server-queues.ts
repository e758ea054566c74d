import PQueue from "p-queue";
import type { Supervisor, Turn } from "../../crew/child/runner.ts";
import { type Release, takeSlot } from "../../crew/limits/slots.ts";
import { providerEntry } from "../files/model-window.ts";

/** Unless they are set up for more, these answer one request at a time and keep the others waiting in silence. */
const ONE_AT_A_TIME = ["ollama", "lmstudio"];

/**
 * Has requests wait here instead of in a local server's own queue, where the wait would count against Cline's time-out
 * for the request, ours for a silent stream, and the child's own.
 */
export class ServerQueues {
  readonly #providersFile: string;
  readonly #queues = new Map<string, PQueue>();

  constructor(providersFile: string) {
    this.#providersFile = providersFile;
  }

  /** Runs a turn whose requests each take a place at the server, if its places are limited. */
  async use<T>(turn: Turn, supervisor: Supervisor, work: (supervisor: Supervisor) => Promise<T>): Promise<T> {
    const queue = this.#queueFor(turn);
    if (!queue) return work(supervisor);
    let release: Release | undefined;
    const leave = () => {
      release?.();
      release = undefined;
    };
    try {
      return await work({
        ...supervisor,
        async beforeRequest(...args) {
          if (!release && queue.pending >= queue.concurrency) supervisor.queued();
          release ??= await takeSlot(queue, turn.signal, false);
          return supervisor.beforeRequest(...args);
        },
        afterRequest(...args) {
          leave();
          return supervisor.afterRequest(...args);
        },
      });
    } finally {
      leave();
    }
  }

  #queueFor({ model: { providerId, modelId }, providerConcurrency }: Turn): PQueue | undefined {
    const isCloud = () =>
      /[:-]cloud$/.test(modelId) ||
      URL.parse(providerEntry(this.#providersFile, providerId).baseUrl ?? "")?.hostname === "ollama.com";
    const places = providerConcurrency?.[providerId] ?? (ONE_AT_A_TIME.includes(providerId) && !isCloud() ? 1 : 0);
    if (!places) return undefined;
    const queue = this.#queues.get(providerId) ?? new PQueue();
    this.#queues.set(providerId, queue);
    queue.concurrency = places;
    return queue;
  }
}
