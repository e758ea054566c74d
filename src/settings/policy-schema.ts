import * as z from "zod";
import { orJust, quotable } from "../formats/leeway.ts";
import { HOOK_EVENTS, type HookEvent, MAX_HOOK_SECONDS } from "./hook-events.ts";
import { RULE_TOOLS, splitRule } from "./rule-syntax.ts";

/** A glob with more could take long to match. */
const MAX_WILDCARDS = 6;

const ruleText = z
  .string()
  .max(500)
  .refine(splitRule, `expected a rule such as Bash(git push *), with one of ${RULE_TOOLS.join(", ")}`)
  .refine(
    (text) => text.startsWith("Bash") || text.split(/\*+|[+@]\(/).length <= MAX_WILDCARDS + 1,
    `a path may have ${MAX_WILDCARDS} wildcards at most`,
  );

const texts = z.array(z.string().min(1)).optional();
const listOf = <T extends z.ZodType>(key: string, entry: T) => z.array(orJust(key, entry)).optional();

const rules = listOf(
  "rule",
  z.strictObject({
    rule: ruleText,
    reason: z.string().optional(),
    safer: z.string().optional(),
    matches: texts,
    misses: texts,
  }),
);

const commands = listOf(
  "command",
  z.strictObject({
    command: z.string().min(1),
    format: z.enum(["cline", "claude"]).optional(),
    matcher: z.string().optional(),
  }),
);

export const policyFields = {
  guard: z.strictObject({ allow: rules, ask: rules, deny: rules, off: texts, sharedBranches: texts }).optional(),
  hooks: z
    .strictObject({
      ...(Object.fromEntries(HOOK_EVENTS.map((event) => [event, commands])) as Record<HookEvent, typeof commands>),
      timeoutSeconds: quotable(z.number().positive().max(MAX_HOOK_SECONDS)).optional(),
      onFailure: z.enum(["report", "block"]).optional(),
    })
    .optional(),
};

export const policyFile = z.object(policyFields);

export type PolicyFile = z.output<typeof policyFile>;
