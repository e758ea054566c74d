import type { Model } from "../ledger/run.ts";

// Cline's own catalog takes seconds to load, and a launch must answer at once. A contract test holds these to it.
const CLAUDE = {
  opus: ["5.5", "5", "4.8", "4.7", "4.6"],
  sonnet: ["5.5", "5", "4.6"],
  haiku: ["5.5"],
};
const claude = Object.entries(CLAUDE).flatMap(([family, versions]) => versions.map((it) => `claude-${family}-${it}`));
const dashed = claude.map((id) => id.replace(".", "-"));
const GPT = ["gpt-5.5", "gpt-5.4", "gpt-5.4-mini", "gpt-5.2"];
const GEMINI = ["gemini-3.1-pro-preview", "gemini-3-flash-preview"];
const routed = [
  ...[...claude, "claude-opus-4.5", "claude-sonnet-4.5", "claude-haiku-4.5"].map((id) => `anthropic/${id}`),
  ...[...GPT, "gpt-5.3-codex", "gpt-5", "gpt-5-mini", "gpt-4.1", "gpt-4o"].map((id) => `openai/${id}`),
];

/** By provider, and newest first within a family. */
export const KNOWN_MODELS: Record<string, string[]> = {
  cline: [...routed, ...GEMINI.map((id) => `google/${id}`)],
  openrouter: [...routed, ...GEMINI.map((id) => `google/${id}`)],
  "vercel-ai-gateway": routed,
  anthropic: [...dashed, "claude-haiku-4-5"],
  vertex: dashed.map((id) => `${id}@default`),
  bedrock: dashed.filter((id) => id.includes("-5")).map((id) => `global.anthropic.${id}`),
  "openai-native": GPT,
  gemini: GEMINI,
  "claude-code": Object.keys(CLAUDE),
};

const FAMILY = /\b(opus|sonnet|haiku)\b/;

/**
 * The id, on the provider of `usual`, of the first of `hints` that is known there, or else of the first one's family.
 * `isForProvider` says that the hints were written for this provider, and so may be ids that we do not know.
 */
export function resolveModel(hints: readonly string[], usual: Model, isForProvider: boolean): string | undefined {
  const { providerId } = usual;
  const ids = [usual.modelId, ...(Object.hasOwn(KNOWN_MODELS, providerId) ? (KNOWN_MODELS[providerId] ?? []) : [])];
  const exact = (hint: string) => {
    const written = hint.startsWith(`${providerId}/`) ? hint.slice(providerId.length + 1) : isForProvider ? hint : "";
    const known = ids.find((id) => keyOf(id) === keyOf(hint));
    if (known) return known;
    if (/^(claude-)?(opus|sonnet|haiku)$/.test(keyOf(hint))) return kin(hint);
    return /^\S+$/.test(written) && !(providerId === "anthropic" && kin(hint)) ? written : undefined;
  };
  const kin = (hint: string) => {
    const family = FAMILY.exec(keyOf(hint))?.[1];
    return family && ids.find((id) => FAMILY.exec(keyOf(id))?.[1] === family);
  };
  return [...hints.map(exact), ...hints.map(kin)].find(Boolean);
}

/** One spelling for `Claude Sonnet 4.5 (copilot)`, `anthropic/claude-sonnet-4.5` and `claude-sonnet-4-5-20250929`. */
function keyOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/[([@].*$/, "")
    .replace(/^.*(\/|anthropic\.)/, "")
    .trim()
    .replace(/[\s._]+/g, "-")
    .replace(/-(\d{8}|latest|preview)$/, "");
}
