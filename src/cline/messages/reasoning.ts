import type { Effort } from "../../settings/effort-levels.ts";

/** A key that the guard adds to the parent's launches, because Cline shows the parent's effort only to a hook. */
export const PARENT_EFFORT = "_parentEffort";

/** How a session's config, and each of its requests, carries an effort. */
interface Reasoning {
  thinking?: boolean;
  reasoningEffort?: Exclude<Effort, "none">;
}

export function reasoningFor(effort?: Effort): Reasoning {
  if (!effort) return {};
  return effort === "none" ? { thinking: false } : { thinking: true, reasoningEffort: effort };
}

/** Thinking without a level is `medium`, as for a bare `cline --thinking`. */
export function effortOf({
  thinking,
  reasoningEffort,
}: {
  thinking?: unknown;
  reasoningEffort?: unknown;
} = {}): unknown {
  if (thinking === false) return "none";
  return reasoningEffort ?? (thinking ? "medium" : undefined);
}
