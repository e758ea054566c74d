import type { Model } from "../../ledger/run.ts";

/** The aliases that Claude Code's agent files use, whether or not the provider has such a model. */
const CLAUDE_ALIASES = ["opus", "sonnet", "haiku"];
/** The start of a Bedrock inference profile, which says where its requests may be served. */
const REGION = /(?<=^|\/)(global|apac|us-gov|[a-z]{2})\.(?=[a-z\d]+\.)/;

/**
 * The id, on the provider of `usual`, of the first of `hints` that is known there, or else of the first one's family.
 * `catalog` has that provider's ids, newest first. `isForProvider` says that the hints were written for this provider,
 * and so may be ids that the catalog lacks.
 */
export function resolveModel(
  hints: readonly string[],
  usual: Model,
  catalog: readonly string[],
  isForProvider: boolean,
): string | undefined {
  const { providerId } = usual;
  const isInRegion = (id: string) => providerId !== "bedrock" || regionOf(id) === regionOf(usual.modelId);
  const ids = [usual.modelId, ...catalog.filter(isInRegion)];
  const families = [...CLAUDE_ALIASES, ...ids.flatMap((id) => /^claude-([a-z]+)-\d/.exec(keyOf(id))?.[1] ?? [])];
  const familyOf = (name: string) => wordsOf(name).find((word) => families.includes(word));

  const kin = (hint: string) => {
    const family = familyOf(hint);
    if (!family) return undefined;
    if (familyOf(usual.modelId) === family) return usual.modelId;
    // A variant such as `-fast` or `:thinking` has a price of its own, and is taken only by name.
    return ids.find((id) => wordsOf(id).join() === family);
  };
  const exact = (hint: string) => {
    if (families.includes(keyOf(hint).replace(/^claude-/, ""))) return kin(hint);
    const known = ids.find((id) => keyOf(id) === keyOf(hint));
    if (known) return known;
    const written = hint.startsWith(`${providerId}/`) ? hint.slice(providerId.length + 1) : isForProvider ? hint : "";
    const isRetired = providerId === "anthropic" && kin(hint);
    return /^\S+$/.test(written) && isInRegion(written) && !isRetired ? written : undefined;
  };
  return [...hints.map(exact), ...hints.map(kin)].find(Boolean);
}

function regionOf(id: string): string | undefined {
  return REGION.exec(id)?.[1];
}

/** What a name says besides the maker and the version. */
function wordsOf(name: string): string[] {
  return keyOf(name)
    .split(/[-:]/)
    .filter((word) => !/^(claude|\d+)$/.test(word));
}

/** One spelling for `Claude Sonnet 4.5 (copilot)`, `anthropic/claude-sonnet-4.5` and `claude-sonnet-4-5-20250929`. */
function keyOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/[([@].*$/, "")
    .replace(REGION, "")
    .replace(/^.*(\/|anthropic\.)/, "")
    .trim()
    .replace(/[\s._]+/g, "-")
    .replace(/(?<=^claude.*)-v\d(:\d)?$/, "")
    .replace(/-(\d{8}|latest|preview)$/, "");
}
