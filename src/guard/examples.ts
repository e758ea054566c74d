import type { UserRule } from "../settings/policy.ts";
import { splitRule } from "../settings/rule-syntax.ts";
import type { ToolRequest } from "./action.ts";
import { type JudgeOptions, judge } from "./judge.ts";
import { matcherOf } from "./user-rules.ts";

/** Checks a user's rule against its own examples, without running any. Returns what does not hold. */
export function faultsOf(rule: UserRule, terms: JudgeOptions): string[] {
  const matches = matcherOf(rule, terms.context, terms.policy.sharedBranches);
  const fault = (example: string, shouldMatch: boolean): string[] => {
    const { actions, objection } = judge([requestFor(rule, example)], terms);
    const outcome = objection?.verdict ?? "allow";
    if (objection && actions.length === 0) return [`"${example}" cannot be judged. ${objection.reason}`];
    if (actions.some(matches) !== shouldMatch) return [`"${example}" ${shouldMatch ? "does not match" : "matches"}`];
    return shouldMatch && outcome !== rule.verdict
      ? [`"${example}" matches, but ${objection?.rule} makes it ${outcome}`]
      : [];
  };
  return [
    ...(rule.matches ?? []).flatMap((text) => fault(text, true)),
    ...(rule.misses ?? []).flatMap((text) => fault(text, false)),
  ];
}

/** An example is of its rule's kind: a command, a path or a URL. */
function requestFor({ rule }: UserRule, example: string): ToolRequest {
  const tool = splitRule(rule)?.tool;
  if (tool === "Bash" || tool === "Publish") return { kind: "run", command: example };
  if (tool === "WebFetch") return { kind: "fetch", url: example };
  if (tool === "Read" || tool === "Delete") return { kind: tool === "Read" ? "read" : "delete", path: example };
  return { kind: "write", path: example, how: "edit" };
}
