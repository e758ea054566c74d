import { type CachePrices, USUAL_CACHE } from "../../context/cache.ts";
import type { Prices } from "../../crew/models/catalog.ts";
import type { Model } from "../../ledger/run.ts";

/** These take Claude's own format, where Cline marks the last user text and nothing after it. */
const MARKS_USER_TEXT = ["anthropic", "vertex", "bedrock"];

/** What a model's cache really saves. `isMarkedByUs`: its requests pass through `PromptCache`. */
export function cacheOf(
  { providerId, modelId }: Model,
  prices: Prices | undefined,
  isMarkedByUs: boolean,
): CachePrices {
  const endsAtUserText = !isMarkedByUs && MARKS_USER_TEXT.includes(providerId) && /claude/i.test(modelId);
  if (!prices?.input) return { ...USUAL_CACHE, endsAtUserText };
  const { input, cacheRead, cacheWrite = 0 } = prices;
  return { cached: cacheRead ? cacheRead / input : 1, written: Math.max(1, cacheWrite / input), endsAtUserText };
}
