import type { AgentMessage, AgentModelRequest } from "@cline/shared";
import { CHARS_PER_TOKEN, resultCap, sizeOf } from "../../context/size.ts";
import type { Charge, Turn } from "../../crew/child/runner.ts";
import type { Estimate } from "../../crew/limits/reservations.ts";
import type { Prices } from "../../crew/models/catalog.ts";
import { costAt } from "../../crew/models/prices.ts";

/** A long reply. A model's own limit is many times more, and setting that aside would hold most requests back. */
const REPLY_TOKENS = 8_000;

/** What Cline's catalog says of a model. */
export interface Listing {
  /** Cline reports a cost of 0 both for a free model and for one that it has no price for. This tells them apart. */
  prices?: Prices;
  isSubscription: boolean;
}

/** Says what the requests of one turn may spend, and what they did spend. */
export class Meter {
  readonly #turn: Turn;
  readonly #prices?: Prices;
  readonly #isListPrice: boolean;
  readonly #mostInputTokens: number;

  /** `mostInputTokens` is the size that folding keeps a request under. */
  constructor(turn: Turn, listing: Listing, mostInputTokens = Infinity) {
    this.#turn = turn;
    this.#prices = turn.prices ?? listing.prices;
    this.#isListPrice = !turn.prices && listing.isSubscription;
    this.#mostInputTokens = mostInputTokens;
  }

  /** As if nothing were in the provider's cache. */
  estimate({ messages, tools }: AgentModelRequest): Estimate {
    const size = sizeOf([this.#turn.systemPrompt, tools]) + sizeOf(messages, resultCap("read_files"));
    const input = Math.min(Math.ceil(size / CHARS_PER_TOKEN), this.#mostInputTokens);
    const prices = this.#prices;
    const counts = { input, output: REPLY_TOKENS };
    const cost = prices ? Math.max(costAt(prices, counts), costAt(prices, { ...counts, cacheWrite: input })) : 0;
    return { inputTokens: input, tokens: input + REPLY_TOKENS, cost, isListPrice: this.#isListPrice };
  }

  charge(reply: AgentMessage, messages: readonly AgentMessage[]): Charge {
    const { metrics, content } = reply;
    const { prices, systemPrompt } = this.#turn;
    const [known, isListPrice] = [this.#prices, this.#isListPrice];
    if (metrics) {
      // Cline counts cached input within the input, but reasoning apart from the output.
      const { inputTokens: input, cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite } = metrics;
      const output = metrics.outputTokens + (metrics.reasoningTokenCount ?? 0);
      const cost = prices ? costAt(prices, { input, output, cacheRead, cacheWrite }) : (metrics.cost ?? 0);
      return { tokens: input + output, cost, unpriced: !cost && !known, isListPrice };
    }
    if (content.length === 0) return { tokens: 0, cost: 0, unpriced: !known };
    // A provider that reports no usage must not escape the limits.
    const tokensIn = (value: unknown) => Math.ceil(JSON.stringify(value).length / CHARS_PER_TOKEN);
    const [input, output] = [tokensIn([systemPrompt, messages.map((message) => message.content)]), tokensIn(content)];
    const cost = known ? costAt(known, { input, output }) : 0;
    return { tokens: input + output, cost, unpriced: !known, isListPrice };
  }
}
