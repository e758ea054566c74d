import { resolve } from "node:path";
import type { HookPayload } from "../cline/messages/hook-payload.ts";
import { requestsOf } from "../cline/messages/tool-requests.ts";
import type { ToolRequest } from "../guard/action.ts";
import { quoted } from "../guard/shell/shell.ts";
import { CLAUDE_EVENTS } from "../settings/claude-contract.ts";
import type { HookEvent } from "../settings/hook-events.ts";
import { parseJson } from "../system/attempt.ts";

type Fields = Record<string, unknown>;
type Tool = readonly [name: string, input: unknown];

export type ClaudeCall = Fields & { hook_event_name: string; tool_name?: string; tool_input?: unknown };

const EVENT_FIELDS: Partial<Record<HookEvent, Fields>> = {
  TaskStart: { source: "startup" },
  TaskResume: { source: "resume" },
  TaskComplete: { stop_hook_active: false },
  PreCompact: { trigger: "auto", custom_instructions: "" },
  SessionShutdown: { reason: "other" },
};

/**
 * The event as Claude Code would put it: one payload for each command, file or patch target, since a hook written for
 * Claude expects one. It has no timestamp, from which some hooks would infer another vendor.
 */
export function claudeCalls(event: HookEvent, payload: HookPayload, cwd: string): ClaudeCall[] {
  const { session, call, result, prompt, reply, subagent } = payload;
  const base = {
    hook_event_name: [...CLAUDE_EVENTS].find(([, { at }]) => at.includes(event))?.[0] ?? event,
    session_id: session,
    cwd,
    agent_id: subagent?.id,
    agent_type: subagent?.preset,
  };
  if (!call) return [{ ...base, ...EVENT_FIELDS[event], prompt, last_assistant_message: reply }];
  const requests = requestsOf(call.tool, call.input);
  const targets =
    requests.length > 0 ? requests.map((it) => asClaudeTools(it, cwd)) : [[otherTool(call.tool, call.input)]];
  return targets.flatMap((tools, at) =>
    tools.map(([tool_name, tool_input]) => ({
      ...base,
      tool_name,
      tool_input,
      tool_use_id: call.id,
      ...(result && outcomeOf([tool_name, tool_input], shareOf(result.output, at, targets.length), result.isError)),
    })),
  );
}

/** Cline's tools answer a list of targets with a list of results. */
const shareOf = (output: unknown, at: number, targets: number) =>
  Array.isArray(output) && output.length === targets && "success" in Object(output[at]) ? output[at] : output;

function outcomeOf([name, input]: Tool, output: unknown, isError: boolean): Fields {
  const { success, result = output, error } = Object(output) as Fields;
  const text = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  if (isError || success === false) {
    const parts = error === undefined ? [result] : [error, result === output ? "" : result];
    return { hook_event_name: "PostToolUseFailure", error: parts.map(text).join("\n").trim() };
  }
  if (name === "Bash") return { tool_response: { stdout: text(result), stderr: "", interrupted: false } };
  if (name === "Write" || name === "Edit")
    return { tool_response: { filePath: (input as Fields).file_path, success: true } };
  return { tool_response: output };
}

function otherTool(name: string, input: unknown): Tool {
  const fields = Object(input) as Fields;
  switch (name) {
    case "start_subagent":
    case "spawn_agent":
      return ["Agent", { ...fields, prompt: fields.task, description: fields.label, subagent_type: fields.preset }];
    case "skills":
    case "use_skill":
      return ["Skill", { ...fields, skill: fields.skill ?? fields.skill_name }];
    case "web_search":
      return ["WebSearch", input];
    // The Legacy engine has one tool for all MCP servers.
    case "use_mcp_tool":
      return [
        `mcp__${fields.server_name}__${fields.tool_name}`,
        (typeof fields.arguments === "string" ? parseJson(fields.arguments) : fields.arguments) ?? {},
      ];
    default:
      return [name.includes("__") && !name.startsWith("mcp__") ? `mcp__${name}` : name, input];
  }
}

function asClaudeTools(request: ToolRequest, cwd: string): Tool[] {
  if (request.kind === "run") return [["Bash", { command: request.command }]];
  if (request.kind === "fetch") return [["WebFetch", { url: request.url, prompt: "" }]];
  const file_path = resolve(cwd, request.path);
  switch (request.kind) {
    case "read":
      return (
        request.search?.patterns.map((pattern) => ["Grep", { pattern, path: file_path }]) ?? [["Read", { file_path }]]
      );
    case "write":
      return request.how === "replace"
        ? [["Write", { file_path, content: request.content ?? "" }]]
        : [["Edit", { file_path, old_string: request.replaces ?? "", new_string: request.content ?? "" }]];
    // Claude has no tool for this. Its policies would see either an rm or a file emptied.
    case "delete":
      return [
        ["Write", { file_path, content: "" }],
        ["Bash", { command: `rm ${quoted(file_path)}` }],
      ];
  }
}
