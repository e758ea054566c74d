import { join } from "node:path";
import type { ModelCatalog, ProviderModels } from "../../crew/models/catalog.ts";
import { within } from "../../system/deadline.ts";
import { readJsonFile, writeJsonFile } from "../../system/json-file.ts";
import type { Paths } from "../files/paths.ts";
import { startSessionsThread } from "./start-thread.ts";
import { link, type ThreadOptions, type ThreadSide } from "./thread-protocol.ts";

/** An update of Cline can bring a new catalog. */
const LASTS_MS = 7 * 24 * 3600_000;
const RETRY_MS = 10 * 60_000;
/** Well within the minute that Cline gives a builder or a tool. */
const PATIENCE_MS = 20_000;
/** It names a protocol, so the catalog knows nothing of the server behind it. */
const ANY_SERVER = "openai-compatible";

type Copy = ProviderModels & { at: number };

/** Cline's model catalog is part of its SDK, which takes seconds to load. So a thread is asked, and its answer saved. */
export class SavedCatalog implements ModelCatalog {
  readonly #paths: Paths;
  readonly #resolveSdk: () => string;
  readonly #log: (error: unknown) => void;
  readonly #copies = new Map<string, Copy>();
  readonly #asked = new Map<string, { at: number; done: Promise<void> }>();

  constructor(paths: Paths, resolveSdk: () => string, log: (error: unknown) => void = () => {}) {
    this.#paths = paths;
    this.#resolveSdk = resolveSdk;
    this.#log = log;
  }

  saved(providerId: string): Copy | undefined {
    if (providerId === ANY_SERVER) return { isSubscription: false, models: [], at: Date.now() };
    if (!isRecent(this.#copies.get(providerId), LASTS_MS)) {
      const copy = readJsonFile(this.#fileOf(providerId)) as Copy | undefined;
      if (Array.isArray(copy?.models)) this.#copies.set(providerId, copy);
    }
    return this.#copies.get(providerId);
  }

  async load(providerId: string): Promise<ProviderModels | undefined> {
    if (!isRecent(this.saved(providerId), LASTS_MS)) {
      if (!isRecent(this.#asked.get(providerId), RETRY_MS))
        this.#asked.set(providerId, { at: Date.now(), done: this.#ask(providerId).catch(this.#log) });
      await this.#asked.get(providerId)?.done;
    }
    return this.saved(providerId);
  }

  #fileOf(providerId: string): string {
    return join(this.#paths.models, `${encodeURIComponent(providerId)}.json`);
  }

  async #ask(providerId: string): Promise<void> {
    const workerData: Pick<ThreadOptions, "sdkUrl"> = { sdkUrl: this.#resolveSdk() };
    const worker = startSessionsThread({ workerData });
    try {
      const crashed = new Promise<never>((_, reject) => worker.on("error", reject));
      const answer = Promise.race([link<ThreadSide, object>(worker, {}).modelsInCatalog(providerId), crashed]);
      const copy = { ...(await within(PATIENCE_MS, answer)), at: Date.now() };
      this.#copies.set(providerId, copy);
      writeJsonFile(this.#fileOf(providerId), copy);
    } finally {
      void worker.terminate();
    }
  }
}

function isRecent(entry: { at: number } | undefined, lastsMs: number): boolean {
  return entry !== undefined && Date.now() - entry.at < lastsMs;
}
