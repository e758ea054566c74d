import { exchangesOf } from "./exchanges.ts";
import { foldHistoryOf } from "./fold-history.ts";
import type { FoldLimits } from "./limits.ts";
import type { Message } from "./messages.ts";
import { CHARS_PER_TOKEN } from "./size.ts";

/** What folding does to a history, in tokens. */
export function foldStatusOf(messages: readonly Message[], limits: FoldLimits) {
  const exchanges = exchangesOf(messages);
  const { cut, cuts, size, wholeSize, cost, wholeCost } = foldHistoryOf(exchanges, limits);
  const folded = exchanges
    .slice(0, cut?.recent ?? 0)
    .flatMap((exchange) => (exchange.kind === "said" || exchange.isPinned || cut?.kept.has(exchange) ? [] : exchange));
  const calls = new Map<string, number>();
  for (const { use } of folded.flatMap((reply) => reply.calls))
    calls.set(use.name ?? "", (calls.get(use.name ?? "") ?? 0) + 1);
  const tokens = (chars: number) => Math.round(chars / CHARS_PER_TOKEN);
  return {
    sent: tokens(size),
    whole: tokens(wholeSize),
    cuts,
    foldedReplies: folded.length,
    /** By tool, the most frequent first. */
    foldedCalls: [...calls].sort((a, b) => b[1] - a[1]),
    /** The share of the input's cost that was saved. Just after a cut it can be negative. */
    saving: wholeCost > 0 ? 1 - cost / wholeCost : 0,
  };
}
