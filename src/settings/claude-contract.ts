// Claude Code's hooks reference, as far as Cline can follow it. docs/hooks.md has the same as tables.
import type { HookEvent } from "./hook-events.ts";

export interface ClaudeEvent {
  /** The events of Cline at which it is run. */
  at: HookEvent[];
  /** What its matcher can meet. Absent: it takes no matcher. */
  matches?: "tools" | string[];
  /** How it falls short of Claude Code's. */
  gap?: string;
}

const NOT_AWAITED = "Cline's CLI does not wait for it, so its answer counts only in the editor";

export const CLAUDE_EVENTS = new Map<string, ClaudeEvent>([
  ["PreToolUse", { at: ["PreToolUse"], matches: "tools" }],
  ["PostToolUse", { at: ["PostToolUse"], matches: "tools" }],
  ["PostToolUseFailure", { at: ["PostToolUse"], matches: "tools" }],
  ["UserPromptSubmit", { at: ["UserPromptSubmit"], gap: NOT_AWAITED }],
  ["SessionStart", { at: ["TaskStart", "TaskResume"], matches: ["startup", "resume"], gap: NOT_AWAITED }],
  ["Stop", { at: ["TaskComplete"], gap: "it runs, but cannot make the agent go on" }],
  [
    "PreCompact",
    { at: ["PreCompact"], matches: ["auto"], gap: "only the editor's Legacy engine has it, and it cannot block" },
  ],
  [
    "SessionEnd",
    {
      at: ["SessionShutdown"],
      matches: ["other"],
      gap: "it runs only in the CLI, from a hook file of your own that calls `crew hook SessionShutdown`",
    },
  ],
]);

/** The names under which a hook meets Cline's tools. Every other tool keeps its own. */
export const CLAUDE_TOOLS = ["Bash", "Read", "Grep", "Write", "Edit", "WebFetch", "WebSearch", "Skill", "Agent"];

/** Fields of a handler that do not do all that they do in Claude Code. */
export const HANDLER_GAPS = new Map([
  ["async", "it runs in the background, and what it prints is not read"],
  ["asyncRewake", "it runs in the background, and cannot wake the agent"],
  ["statusMessage", "Cline has no place to show it"],
  ["once", "it has no effect in a settings file"],
]);

/** Keys beside `hooks` that bear on hooks, and are not followed. */
export const SETTING_GAPS = new Map([
  ["env", "these variables are not passed to hooks"],
  ["enabledPlugins", "the hooks of Claude Code's plugins are not run"],
  ["allowManagedHooksOnly", "it counts only in managed settings, which are not read"],
  ["allowedHttpHookUrls", "HTTP hooks are not run"],
  ["httpHookAllowedEnvVars", "HTTP hooks are not run"],
]);

/** What a hook may read in Claude Code, and is not given here. */
export const MISSING_INPUTS = [
  "transcript_path",
  "permission_mode",
  "prompt_id",
  "CLAUDE_ENV_FILE",
  "CLAUDE_EFFORT",
  "CLAUDE_PLUGIN_ROOT",
  "CLAUDE_PLUGIN_DATA",
];

/** What a hook may print in Claude Code, and is not acted on here. */
export const IGNORED_OUTPUTS = [
  "terminalSequence",
  "initialUserMessage",
  "sessionTitle",
  "watchPaths",
  "reloadSkills",
  "suppressOriginalPrompt",
  "classifierContext",
];

/** These are followed for subagents. A file hook cannot replace a result. */
export const OUTPUT_REPLACEMENTS = ["updatedToolOutput", "updatedMCPToolOutput"];

/** The names in a matcher that is a plain list. Nothing where it is a regular expression. */
export function namesIn(matcher: string): string[] | undefined {
  return /^[\w\s,|-]+$/.test(matcher) ? matcher.split(/[|,]/).flatMap((name) => name.trim() || []) : undefined;
}

/** A matcher as a test. Throws where it is no regular expression. `isWhole`: one must match the whole name. */
export function matcherTest(matcher = "", isWhole = false): (name: string) => boolean {
  if (["", "*"].includes(matcher.trim())) return () => true;
  const names = namesIn(matcher);
  if (names) return (name) => names.includes(name);
  const pattern = new RegExp(isWhole ? `^(?:${matcher})$` : matcher);
  return (name) => pattern.test(name);
}

/** The one permission rule of an `if`. Nothing where it is none that can be judged here. */
export function splitCondition(text: string): { tool: string; pattern?: string } | undefined {
  const [, tool, pattern] = /^([\w*-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (!tool || /\)\s*(&&|\|\|?|,)?\s*[A-Z]\w+\(/.test(pattern ?? "")) return undefined;
  if (!pattern?.trim() || pattern.trim() === "*") return { tool };
  return CLAUDE_TOOLS.includes(tool) && tool !== "WebSearch" ? { tool, pattern: pattern.trim() } : undefined;
}
