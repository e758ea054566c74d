import { type FoldLimits, type FoldPolicy, foldPolicyFor } from "../../context/limits.ts";
import { CHARS_PER_TOKEN } from "../../context/size.ts";
import type { Turn } from "../../crew/child/runner.ts";
import type { CatalogModel } from "../../crew/models/catalog.ts";
import { type ModelWindows, providerEntry } from "../files/model-window.ts";
import { cacheOf } from "../provider/model-cache.ts";
import { overflowIn } from "../provider/overflow.ts";
import { watchBody } from "../provider/watch-body.ts";
import { isLocal } from "./backend.ts";

/** Where a refusal names no window that explains it, the window is taken to be this share of the refused request. */
const GUESSED_SHARE = 0.8;
/** A request below this is refused for some other reason, such as the room that it asks for its reply. */
const LEAST_GUESS = 6_000;
/** A stream that refuses a request says so before any content, though it may first repeat the request's settings. */
const REFUSAL_WITHIN_CHARS = 64_000;
const STREAMED_ERROR = /^(?:data: ?)?\{.*"error" ?(?:: ?[{"]|[,}]).*$/m;

type Known = Pick<CatalogModel, "window" | "prices">;

/** The limits by which one turn's history is folded, and what its provider's refusals teach of them. */
export class ChildContext {
  /** Aborted when a smaller window was learned, so that the turn must start again. */
  readonly #overflow = new AbortController();
  readonly #turn: Turn;
  readonly #windows: ModelWindows;
  readonly #known: Known;
  readonly #isMarkedByUs: boolean;
  #window?: number;
  #policy?: FoldPolicy;
  #promptAndTools?: number;

  constructor(turn: Turn, windows: ModelWindows, known: Known, providersFile: string) {
    this.#turn = turn;
    this.#windows = windows;
    this.#known = known;
    const { providerId } = turn.model;
    // Bedrock's requests are signed before they reach us, unless they carry an API key.
    const isSigned = providerId === "bedrock" && !providerEntry(providersFile, providerId).apiKey;
    this.#isMarkedByUs = isLocal(turn) && !isSigned;
  }

  get overflowed(): AbortSignal {
    return this.#overflow.signal;
  }

  /** Nothing where folding is off. */
  get limits(): FoldLimits | undefined {
    return this.#policy?.enabled ? this.#policy : undefined;
  }

  /** Looks again, because a sibling may have learned the window, or the server may just have loaded the model. */
  async refresh(request?: { systemPrompt?: string; tools: unknown }): Promise<void> {
    const { context, model } = this.#turn;
    if (request)
      this.#promptAndTools ??= JSON.stringify([request.systemPrompt, request.tools]).length / CHARS_PER_TOKEN;
    this.#window = await this.#windows.of(model, this.#known.window);
    const cache = cacheOf(model, this.#turn.prices ?? this.#known.prices, this.#isMarkedByUs);
    this.#policy = { ...foldPolicyFor(context, model, this.#window, this.#promptAndTools), cache };
  }

  /** A `fetch` that notices an overflow, whether it comes as a status or within a stream. */
  watch(send: typeof fetch): typeof fetch {
    return async (input, init) => {
      const response = await send(input, init);
      const tokens = typeof init?.body === "string" ? init.body.length / CHARS_PER_TOKEN : undefined;
      if (!response.ok) {
        if (response.status !== 429) await this.learnFrom(await response.clone().text(), tokens);
        return response;
      }
      let start = "";
      return watchBody(response, (text) => {
        const from = start.lastIndexOf("\n") + 1;
        start += text;
        const error = STREAMED_ERROR.exec(start.slice(from, start.lastIndexOf("\n") + 1))?.[0];
        if (error) this.learnFrom(error, tokens).catch(() => {});
        return error !== undefined || start.length > REFUSAL_WITHIN_CHARS;
      });
    };
  }

  /** Only a window below the one in use is news. So a request that folding cannot shrink fails at its second refusal. */
  async learnFrom(error: string, requestTokens = Number.POSITIVE_INFINITY): Promise<void> {
    const overflow = overflowIn(error);
    if (!overflow || !this.#policy?.enabled || this.overflowed.aborted) return;
    const guess = Math.floor(Math.min(requestTokens * GUESSED_SHARE, this.#policy.maxInputTokens));
    const window = [overflow.window, guess >= LEAST_GUESS ? guess : undefined].find(
      (size) => size && size < (this.#window ?? Number.POSITIVE_INFINITY),
    );
    if (!window) return;
    await this.#windows.learn(this.#turn.model, window);
    this.#overflow.abort(window);
  }
}
