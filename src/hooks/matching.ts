import { type Action, type ToolRequest, UNKNOWN } from "../guard/action.ts";
import type { CallContext } from "../guard/call-context.ts";
import type { Judgement } from "../guard/judge.ts";
import { commandMatcher, matcherOf } from "../guard/user-rules.ts";
import { matcherTest, splitCondition } from "../settings/claude-contract.ts";
import type { ExternalHook } from "../settings/claude-hooks.ts";
import type { ClaudeCall } from "./claude-calls.ts";

/** The guard's reading of a call, which sees through chains, substitutions and wrappers. */
export interface CallReader {
  context(): CallContext;
  judge(request: ToolRequest): Judgement;
}

/** The tools that a rule covers besides the one it names. */
const ALSO_COVERS: Record<string, string> = { Edit: "Write", Read: "Grep" };

/** Whether a hook is for this call: by its event, its matcher and its `if`. `clineTool` is the tool's own name. */
export function isFor(
  hook: ExternalHook,
  call: ClaudeCall,
  clineTool: string | undefined,
  reader: CallReader,
): boolean {
  const { claudeEvent, matcher, condition } = hook;
  if (claudeEvent && claudeEvent !== call.hook_event_name) return false;
  const test = matcherTest(matcher, !claudeEvent);
  if (call.tool_name === undefined) return !claudeEvent || test(String(call.source ?? call.trigger ?? call.reason));
  // A matcher may name an MCP server's or a plugin's tool as Cline does.
  const isRenamed = clineTool !== undefined && /^(mcp__|Agent$|Skill$|WebSearch$)/.test(call.tool_name);
  if (!test(call.tool_name) && !(isRenamed && test(clineTool))) return false;
  return condition === undefined || holds(condition, call.tool_name, Object(call.tool_input), reader);
}

function holds(condition: string, name: string, input: Record<string, string>, reader: CallReader): boolean {
  const { tool = "", pattern } = splitCondition(condition) ?? {};
  const isServer = tool.startsWith("mcp__") && name.startsWith(`${tool}__`);
  if (!isServer && !commandMatcher(tool)(name) && ALSO_COVERS[tool] !== name) return false;
  if (pattern === undefined) return true;
  if (name === "Agent" || name === "Skill") return commandMatcher(pattern)(input.subagent_type ?? input.skill ?? "");

  const { command = "", url = "", file_path = input.path ?? "" } = input;
  const [kind, request]: [string, ToolRequest] =
    name === "Bash"
      ? [name, { kind: "run", command }]
      : name === "WebFetch"
        ? [name, { kind: "fetch", url }]
        : ["Read", { kind: "read", path: file_path }];
  const { actions, objection } = reader.judge(request);
  // Where it cannot be told what would run, the hook decides.
  if (actions.length === 0 && objection) return true;
  if (actions.some(matcherOf({ rule: `${kind}(${pattern})`, verdict: "deny" }, reader.context()))) return true;
  return name === "Bash" && (commandMatcher(pattern)(command.trim()) || actions.some((it) => mayMatch(it, pattern)));
}

/** Whether a command whose words are known only when it runs could turn out to match. */
function mayMatch(action: Action, pattern: string): boolean {
  if (action.kind !== "run") return false;
  const [known = "", ...rest] = [action.name, ...action.args].join(" ").split(UNKNOWN);
  const [fixed = ""] = pattern.split(/:?\*/);
  return rest.length > 0 && (fixed.startsWith(known) || known.startsWith(fixed));
}
