import { openProject } from "../app/project.ts";
import { ModelWindows } from "../cline/files/model-window.ts";
import { readManifest, readSavedHistory } from "../cline/files/user-files.ts";
import { cacheOf } from "../cline/provider/model-cache.ts";
import type { CachePrices } from "../context/cache.ts";
import { type FoldPolicy, foldPolicyFor } from "../context/limits.ts";
import type { Message } from "../context/messages.ts";
import { mostTokensIn } from "../context/size.ts";
import { foldStatusOf } from "../context/status.ts";
import type { CatalogModel, ModelCatalog } from "../crew/models/catalog.ts";
import type { Model } from "../ledger/run.ts";
import { loadSettings, type SettingsSources } from "../settings/load.ts";
import { messageOf } from "../system/errors.ts";
import { printable } from "../text/clip.ts";
import { counted, tokenCount } from "../text/figures.ts";
import type { SessionOptions } from "./parent-session.ts";

/** A shorter history is not worth a second's wait for Cline's catalog. */
const CATALOG_FROM_TOKENS = 14_000;

/** Settles the limits for the parent's history, which the builder itself has no time or means to look up. */
export class ParentContext {
  /** Absent until the first `prepare`. */
  policy?: FoldPolicy;
  readonly #options: SessionOptions;
  readonly #sources: SettingsSources;
  readonly #catalog: ModelCatalog;
  readonly #windows: ModelWindows;
  #model?: Model;
  #notes: string[] = [];

  constructor(options: SessionOptions) {
    this.#options = options;
    const { paths, context, resolveSdk, log } = options;
    const cwd = context.cwd ?? process.cwd();
    const workspace = context.workspaceInfo?.rootPath ?? cwd;
    const { models, sources } = openProject({ paths, cwd, workspace, env: process.env, resolveSdk, log });
    this.#sources = sources;
    this.#catalog = models;
    this.#windows = new ModelWindows(paths.providers, paths.learnedWindows);
  }

  /** Only the counting call names the model. The sending call that follows must get the same limits. */
  async prepare(messages: readonly Message[]): Promise<void> {
    if (!this.policy || modelIn(messages)) await this.#settle(messages, mostTokensIn(messages) >= CATALOG_FROM_TOKENS);
  }

  /** `/crew context`, for the latest request or else the saved history. */
  async describe(latest?: readonly Message[]): Promise<string> {
    const { paths, conversation } = this.#options;
    const messages: readonly Message[] =
      latest ?? JSON.parse(readSavedHistory(paths, conversation) ?? "{}").messages ?? [];
    const policy = await this.#settle(messages, true);
    const status = foldStatusOf(messages, policy);
    const model = this.#model ? `${this.#model.providerId}/${this.#model.modelId}` : "the model";
    const lines = policy.enabled
      ? [...describeStatus(status, policy.cache), describePolicy(policy, model)]
      : [`Size: about ${tokenCount(status.whole)} tokens.`, "Folding is off: crew.yaml has context.enabled: false."];
    return printable([...lines, ...this.#notes].join("\n"));
  }

  async #settle(messages: readonly Message[], mayLoadCatalog: boolean): Promise<FoldPolicy> {
    const { paths, conversation } = this.#options;
    const { provider: providerId, model: modelId } = readManifest(paths, conversation) ?? {};
    const model = modelIn(messages) ?? this.#model ?? (providerId && modelId ? { providerId, modelId } : undefined);
    const settings = this.#readSettings();
    const folds = model && foldPolicyFor(settings, model).enabled;
    const known = folds ? await this.#inCatalog(model, mayLoadCatalog) : undefined;
    const window = folds ? await this.#windows.of(model, known?.window) : undefined;
    this.#model = model;
    this.policy = { ...foldPolicyFor(settings, model, window), cache: model && cacheOf(model, known?.prices, false) };
    return this.policy;
  }

  async #inCatalog({ providerId, modelId }: Model, mayLoad: boolean): Promise<CatalogModel | undefined> {
    const known = mayLoad ? await this.#catalog.load(providerId) : this.#catalog.saved(providerId);
    return known?.models.find(({ id }) => id === modelId);
  }

  /** A broken file stops launches. It must not stop the conversation in which it is mended. */
  #readSettings() {
    try {
      const { context, ignored } = loadSettings(this.#sources);
      this.#notes = ignored.filter((note) => note.includes('"context"'));
      return context;
    } catch (error) {
      this.#notes = [`The settings are not applied: ${messageOf(error)}`];
      return {};
    }
  }
}

function modelIn(messages: readonly Message[]): Model | undefined {
  const { provider, id } = messages.findLast(({ modelInfo }) => modelInfo)?.modelInfo ?? {};
  return provider && id ? { providerId: provider, modelId: id } : undefined;
}

function describeStatus(status: ReturnType<typeof foldStatusOf>, cache?: CachePrices) {
  const { sent, whole, cuts, foldedReplies, foldedCalls, saving } = status;
  if (cuts === 0) return [`Size: about ${tokenCount(whole)} tokens. Nothing is folded.`];
  const calls = foldedCalls.slice(0, 6).map(([tool, count]) => `${count} ${tool}`);
  const percent = Math.round(saving * 100);
  return [
    `Size: about ${tokenCount(sent)} tokens sent, of ${tokenCount(whole)} in the history.`,
    `Folded: ${foldedReplies} replies in ${counted(cuts, "cut")}${calls.length > 0 ? `, with ${calls.join(", ")}` : ""}. recall_output brings any back.`,
    `Estimated saving: ${percent > 0 ? `${percent}% of the input's cost so far` : "none yet"}, ${describeCache(cache)}.`,
  ];
}

function describeCache(cache?: CachePrices): string {
  if (cache?.cached === 1) return "as this model has no prompt cache";
  return cache?.endsAtUserText
    ? "as Cline has this provider cache nothing after your last message"
    : "at the prices of a prompt cache";
}

function describePolicy({ maxInputTokens, basis, foldBy, keepRecent }: FoldPolicy, model: string): string {
  const source = {
    settings: "from crew.yaml",
    window: `the window of ${model}`,
    default: `the default, because the window of ${model} is unknown`,
  }[basis];
  return `Limit: ${tokenCount(maxInputTokens)} tokens, ${source}. Folds by ${tokenCount(foldBy)} and keeps the recent ${tokenCount(keepRecent)}.`;
}
