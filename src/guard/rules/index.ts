import { DATA_RULES } from "./data.ts";
import { DELETION_RULES } from "./deletion.ts";
import { GIT_RULES } from "./git.ts";
import { PUBLISH } from "./publish.ts";
import type { Rule } from "./rule.ts";
import { SECRET_RULES } from "./secrets.ts";
import { SELF_PROTECTION } from "./self-protection.ts";
import { SYSTEM_RULES } from "./system.ts";

/** Where several apply, the first gives the reason. */
export const RULES: readonly Rule[] = [
  ...DELETION_RULES,
  SELF_PROTECTION,
  ...GIT_RULES,
  ...SECRET_RULES,
  ...SYSTEM_RULES,
  ...DATA_RULES,
  PUBLISH,
];
