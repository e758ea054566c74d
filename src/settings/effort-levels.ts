/** How hard a model thinks, on Cline's scale. It is apart from its schema, so that the command's help loads no zod. */
export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export type Effort = (typeof EFFORTS)[number];

/** What other tools write. The last three leave the choice to the parent. */
const SPELLINGS = new Map<string, Effort | undefined>([
  ["off", "none"],
  ["false", "none"],
  ["on", "medium"],
  ["true", "medium"],
  ["extrahigh", "xhigh"],
  ["inherit", undefined],
  ["default", undefined],
  ["auto", undefined],
]);

/** A level in Cline's spelling. What is no level stays none. */
export function respeltEffort(value: unknown): unknown {
  if (typeof value !== "string" && typeof value !== "boolean") return value;
  const word = String(value)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
  return SPELLINGS.has(word) ? SPELLINGS.get(word) : word;
}

/** For a value that Cline gave, and that a newer Cline may have more of. */
export function knownEffort(value: unknown): Effort | undefined {
  return EFFORTS.find((level) => level === respeltEffort(value));
}
