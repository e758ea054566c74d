import * as z from "zod";
import { EFFORTS, type Effort } from "./effort-levels.ts";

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

export const effort = z.preprocess((value) => {
  if (typeof value !== "string" && typeof value !== "boolean") return value;
  const word = String(value)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
  return SPELLINGS.has(word) ? SPELLINGS.get(word) : word;
}, z.enum(EFFORTS).optional());

/** For a value that Cline gave, and that a newer Cline may have more of. */
export function knownEffort(value: unknown): Effort | undefined {
  return effort.safeParse(value).data;
}
