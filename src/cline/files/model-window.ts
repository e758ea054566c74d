import { dirname, join } from "node:path";
import type { Model } from "../../ledger/run.ts";
import { readJsonFile, writeJsonFile } from "../../system/json-file.ts";

/** Where Cline is told only a model's whole window, it leaves a tenth for the reply. */
const INPUT_SHARE = 0.9;
/** The `num_ctx` that Cline asks for where it knows no window. Ollama drops what does not fit, and reports no error. */
const OLLAMA_WINDOW = 32_768;
/** A server can be restarted with a larger window, and learning one again costs only a refused request. */
const LEARNED_LASTS_MS = 24 * 3600_000;
const LM_STUDIO = { url: "http://localhost:1234", patienceMs: 2_000, answerLastsMs: 10_000 };

interface Sizes {
  contextWindow?: unknown;
  maxInputTokens?: unknown;
}

type ByProvider<T> = { providers?: Record<string, T | undefined> } | undefined;
type Entry = Sizes & { baseUrl?: string; apiKey?: string };
type Learned = Record<string, { window: number; at: number } | undefined>;
type Loaded = { id?: string; loaded_context_length?: unknown }[];

export function providerEntry(providersFile: string, providerId: string): Entry {
  return (readJsonFile(providersFile) as ByProvider<{ settings?: Entry }>)?.providers?.[providerId]?.settings ?? {};
}

/** Finds how many tokens a request to a model may hold. */
export class ModelWindows {
  readonly #providersFile: string;
  readonly #learnedFile: string;
  #lmStudio?: { models: Promise<Loaded>; at: number };

  constructor(providersFile: string, learnedFile: string) {
    this.#providersFile = providersFile;
    this.#learnedFile = learnedFile;
  }

  /** What Cline takes it to be, unless the server has shown it to be smaller. */
  async of(model: Model, inCatalog?: number): Promise<number | undefined> {
    const { providerId, modelId } = model;
    const entry = providerEntry(this.#providersFile, providerId);
    const models = readJsonFile(join(dirname(this.#providersFile), "models.json")) as ByProvider<{
      models?: Record<string, Sizes>;
    }>;
    const given = positive(entry.contextWindow) ?? inputLimit(models?.providers?.[providerId]?.models?.[modelId]);
    const assumed = given ?? inCatalog ?? (providerId === "ollama" ? OLLAMA_WINDOW : undefined);
    const loaded = providerId === "lmstudio" ? await this.#loadedInLmStudio(entry, modelId) : undefined;
    const learned = this.#learned()[keyOf(model, entry, loaded)]?.window;
    const known = [assumed, loaded, learned].filter((window) => window !== undefined);
    return known.length > 0 ? Math.min(...known) : undefined;
  }

  /** Remembers, for other processes too, a window that the provider's refusal has shown. */
  async learn(model: Model, window: number): Promise<void> {
    const entry = providerEntry(this.#providersFile, model.providerId);
    const loaded = model.providerId === "lmstudio" ? await this.#loadedInLmStudio(entry, model.modelId) : undefined;
    const [key, all] = [keyOf(model, entry, loaded), this.#learned()];
    if (window < (all[key]?.window ?? Number.POSITIVE_INFINITY))
      writeJsonFile(this.#learnedFile, { ...all, [key]: { window, at: Date.now() } });
  }

  #learned(): Learned {
    const entries = Object.entries((readJsonFile(this.#learnedFile) ?? {}) as Learned);
    return Object.fromEntries(entries.filter(([, it]) => it && Date.now() - it.at < LEARNED_LASTS_MS));
  }

  /** LM Studio loads a model with a window of the user's choosing, which is often far below the model's own. */
  async #loadedInLmStudio({ baseUrl, apiKey }: Entry, modelId: string): Promise<number | undefined> {
    const ask = async (): Promise<Loaded> => {
      const response = await fetch(new URL("/api/v0/models", baseUrl || LM_STUDIO.url), {
        headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
        signal: AbortSignal.timeout(LM_STUDIO.patienceMs),
      });
      return [...((await response.json()) as { data: Loaded }).data];
    };
    if (!this.#lmStudio || Date.now() - this.#lmStudio.at > LM_STUDIO.answerLastsMs)
      this.#lmStudio = { models: ask().catch(() => []), at: Date.now() };
    return positive((await this.#lmStudio.models).find(({ id }) => id === modelId)?.loaded_context_length);
  }
}

/** A change of the server, or of the window that it is set to, leaves behind what was learned. */
function keyOf({ providerId, modelId }: Model, { baseUrl = "", contextWindow }: Entry, loaded?: number): string {
  return [`${providerId}/${modelId}`, URL.parse(baseUrl)?.host, contextWindow, loaded].filter(Boolean).join(" ");
}

export function inputLimit(sizes?: Sizes): number | undefined {
  const [whole, input] = [positive(sizes?.contextWindow), positive(sizes?.maxInputTokens)];
  return input ? Math.min(input, whole ?? input) : whole && Math.floor(whole * INPUT_SHARE);
}

function positive(value: unknown): number | undefined {
  return typeof value === "number" && value >= 1 ? Math.floor(value) : undefined;
}
