export const RULE_TOOLS = ["Bash", "Read", "Edit", "Write", "Delete", "WebFetch"];

/** `Bash(git push *)` in its two parts. A bare tool name has no pattern. Nothing where the text is no rule. */
export function splitRule(text: string): { tool: string; pattern?: string } | undefined {
  const [, tool = "", pattern] = /^(\w+)(?:\((.+)\))?$/s.exec(text.trim()) ?? [];
  return RULE_TOOLS.includes(tool) ? { tool, pattern: pattern?.trim() } : undefined;
}
