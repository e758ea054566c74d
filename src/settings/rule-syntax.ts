export const RULE_TOOLS = ["Bash", "Read", "Edit", "Write", "Delete", "WebFetch", "Publish"];

/** `Bash(git push *)` in its two parts. A bare tool name has no pattern. Nothing where the text is no rule. */
export function splitRule(text: string): { tool: string; pattern?: string } | undefined {
  const [, tool = "", pattern] = /^(\w+)(?:\((.+)\))?$/s.exec(text.trim()) ?? [];
  if (tool === "Publish" && pattern && !/^(\*|push|publication|deployment)$/.test(pattern.trim())) return undefined;
  return RULE_TOOLS.includes(tool) ? { tool, pattern: pattern?.trim() } : undefined;
}

export type Verdict = "allow" | "ask" | "deny";

/** What a preset permits within one tool. The first rule's pattern is `*`, and the last rule that matches decides. */
export interface ToolScope {
  tool: "Bash" | "Read" | "Edit" | "WebFetch" | "Agent";
  rules: { pattern: string; verdict: Verdict }[];
}

/** Such as `Bash(only git *; never git push *)`. */
export function describeScope({ tool, rules: [base, ...rules] }: ToolScope): string {
  const words = { allow: base?.verdict === "deny" ? "only" : "freely", ask: "ask for", deny: "never" };
  const parts = (["allow", "ask", "deny"] as const).flatMap((verdict) => {
    const patterns = rules.filter((rule) => rule.verdict === verdict).map(({ pattern }) => pattern);
    const isIdle = patterns.length === 0 || (verdict === "allow" && base?.verdict === "allow");
    return isIdle ? [] : `${words[verdict]} ${patterns.join(", ")}`;
  });
  return `${tool}(${[...parts, ...(base?.verdict === "ask" ? ["ask otherwise"] : [])].join("; ")})`;
}
