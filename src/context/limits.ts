import type { ContextSettings } from "../settings/schema.ts";

/** In tokens, as Cline counts them. */
export interface Limits {
  /** The size by which the history is folded. */
  foldBy: number;
  /** The most recent part, which is sent as it is. */
  keepRecent: number;
}

export interface Policy extends Limits {
  enabled: boolean;
  maxInputTokens: number;
  /** Where `maxInputTokens` comes from. */
  basis: "settings" | "window" | "default";
}

const DEFAULTS = { maxInputTokens: 120_000, compactAt: 0.75, recentShare: 0.2 };
/** Cline compacts at this share of a window, in which it counts the system prompt and the tools. A builder sees neither. */
const CLINE_COMPACTS_AT = 0.9;
const PROMPT_AND_TOOLS = 12_000;

/** `window` is the model's input limit, where Cline knows one. */
export function policyFor(
  { models = {}, ...general }: ContextSettings,
  model?: { providerId: string; modelId: string },
  window = Number.POSITIVE_INFINITY,
): Policy {
  const chosen = {
    ...general,
    ...(model && { ...models[model.modelId], ...models[`${model.providerId}/${model.modelId}`] }),
  };
  const isKnown = Number.isFinite(window);
  const maxInputTokens = Math.min(window, chosen.maxInputTokens ?? (isKnown ? window : DEFAULTS.maxInputTokens));
  const beforeCline = Math.max(window * CLINE_COMPACTS_AT - PROMPT_AND_TOOLS, window / 4);
  const foldBy = Math.floor(Math.min(maxInputTokens * (chosen.compactAt ?? DEFAULTS.compactAt), beforeCline));
  return {
    enabled: chosen.enabled ?? true,
    maxInputTokens,
    basis: maxInputTokens === chosen.maxInputTokens ? "settings" : isKnown ? "window" : "default",
    foldBy,
    // A larger recent part would leave a cut too little to gain.
    keepRecent: Math.floor(Math.min(chosen.keepRecentTokens ?? maxInputTokens * DEFAULTS.recentShare, foldBy * 0.7)),
  };
}
