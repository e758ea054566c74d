import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Model } from "../ledger/run.ts";
import { readJsonFile, writeJsonFile } from "../text/json-file.ts";
import { within } from "./backend.ts";
import { PACKAGE_ROOT } from "./package.ts";
import type { Paths } from "./paths.ts";
import { link, type ThreadOptions, type ThreadSide } from "./thread-protocol.ts";

/** An update of Cline can bring a new catalog. */
const LASTS_MS = 7 * 24 * 3600_000;
/** Well within the minute that Cline gives a builder. */
const PATIENCE_MS = 20_000;
/** It names a protocol, so the catalog knows nothing of the server behind it. */
const ANY_SERVER = "openai-compatible";

type Saved = Record<string, { window?: number; at: number } | undefined>;

/** Cline's model catalog is part of its SDK, which takes seconds to load. So a thread is asked, and its answer saved. */
export class CatalogWindows {
  readonly #paths: Paths;
  readonly #resolveSdk: () => string;
  readonly #log: (error: unknown) => void;
  readonly #asked = new Map<string, Promise<number | undefined>>();

  constructor(paths: Paths, resolveSdk: () => string, log: (error: unknown) => void) {
    this.#paths = paths;
    this.#resolveSdk = resolveSdk;
    this.#log = log;
  }

  /** Without `mayLoad`, only an earlier answer is given. */
  async windowOf(model: Model, mayLoad: boolean): Promise<number | undefined> {
    if (model.providerId === ANY_SERVER) return undefined;
    const key = `${model.providerId}/${model.modelId}`;
    const saved = this.#saved()[key];
    if (mayLoad && !this.#asked.has(key) && !(saved && Date.now() - saved.at < LASTS_MS))
      this.#asked.set(key, this.#learn(key, model));
    return (await this.#asked.get(key)) ?? saved?.window;
  }

  #saved(): Saved {
    return (readJsonFile(this.#paths.windows) ?? {}) as Saved;
  }

  async #learn(key: string, model: Model): Promise<number | undefined> {
    let worker: Worker | undefined;
    let window: number | undefined;
    try {
      const { hosts: scratchDir, providers: providersFile } = this.#paths;
      const options: ThreadOptions = {
        sdkUrl: this.#resolveSdk(),
        mark: "",
        scratchDir,
        providersFile,
        skillFolders: [],
      };
      worker = new Worker(join(PACKAGE_ROOT, "dist", "sessions.mjs"), { workerData: options }).on("error", this.#log);
      window = await within(PATIENCE_MS, link<ThreadSide, object>(worker, {}).windowInCatalog(model));
      writeJsonFile(this.#paths.windows, { ...this.#saved(), [key]: { window, at: Date.now() } });
    } catch (error) {
      this.#log(error);
    }
    void worker?.terminate();
    return window;
  }
}
