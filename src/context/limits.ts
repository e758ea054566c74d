import type { ContextSettings } from "../settings/schema.ts";
import type { CachePrices } from "./cache.ts";

/** In tokens, as Cline counts them. */
export interface FoldLimits {
  /** The size by which the history is folded. */
  foldBy: number;
  /** The most recent part, which is sent as it is. */
  keepRecent: number;
  /** The most that the window has room for, where it is known. */
  most?: number;
  /** Absent: the usual prices, for all of the history. */
  cache?: CachePrices;
}

export interface FoldPolicy extends FoldLimits {
  enabled: boolean;
  maxInputTokens: number;
  /** Where `maxInputTokens` comes from. */
  basis: "settings" | "window" | "default";
}

const DEFAULTS = { maxInputTokens: 120_000, compactAt: 0.75, recentShare: 0.2 };
/** Cline compacts at this share of a window, in which it counts the system prompt and the tools. A builder sees neither. */
const CLINE_COMPACTS_AT = 0.9;
const PROMPT_AND_TOOLS = 12_000;
const LEAST_ROOM = 1_000;

/** `window` is the model's input limit, where one is known. `promptAndTools` is their size, where it was measured. */
export function foldPolicyFor(
  { models = {}, ...general }: ContextSettings,
  model?: { providerId: string; modelId: string },
  window = Number.POSITIVE_INFINITY,
  promptAndTools?: number,
): FoldPolicy {
  const chosen = {
    ...general,
    ...(model && { ...models[model.modelId], ...models[`${model.providerId}/${model.modelId}`] }),
  };
  const isKnown = Number.isFinite(window);
  const maxInputTokens = Math.min(window, chosen.maxInputTokens ?? (isKnown ? window : DEFAULTS.maxInputTokens));
  const usable = window * CLINE_COMPACTS_AT;
  const room = promptAndTools ? usable - promptAndTools : Math.max(window - PROMPT_AND_TOOLS, window / 3);
  const most = Math.max(room, LEAST_ROOM);
  const beforeCline = Math.min(Math.max(usable - PROMPT_AND_TOOLS, window / 4), most);
  const foldBy = Math.floor(Math.min(maxInputTokens * (chosen.compactAt ?? DEFAULTS.compactAt), beforeCline));
  return {
    enabled: chosen.enabled ?? true,
    maxInputTokens,
    basis: maxInputTokens === chosen.maxInputTokens ? "settings" : isKnown ? "window" : "default",
    foldBy,
    most: isKnown ? Math.floor(most) : undefined,
    // A larger recent part would leave a cut too little to gain.
    keepRecent: Math.floor(Math.min(chosen.keepRecentTokens ?? maxInputTokens * DEFAULTS.recentShare, foldBy * 0.7)),
  };
}
