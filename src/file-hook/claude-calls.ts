import { resolve } from "node:path";
import type { HookPayload } from "../cline/messages/hook-payload.ts";
import { requestsOf } from "../cline/messages/tool-requests.ts";
import type { ToolRequest } from "../guard/action.ts";
import { quoted } from "../guard/shell/shell.ts";
import { CLAUDE_EVENTS } from "../settings/claude-hooks.ts";
import type { HookEvent } from "../settings/hook-events.ts";

export type ClaudeCall = Record<string, unknown> & { tool_name?: string };

/**
 * The event as Claude Code would put it: one payload for each command, file or patch target, since a hook written for
 * Claude expects one. It has no timestamp, from which some hooks would infer another vendor.
 */
export function claudeCalls(
  event: HookEvent,
  { session, call, prompt, result }: HookPayload,
  cwd: string,
): ClaudeCall[] {
  const base = { hook_event_name: CLAUDE_EVENTS[event] ?? event, session_id: session, cwd };
  if (!call) {
    const source = { TaskStart: "startup", TaskResume: "resume" }[event as string];
    return [{ ...base, prompt, source }];
  }
  const requests = requestsOf(call.tool, call.input);
  const tools =
    requests.length > 0
      ? requests.flatMap((request) => asClaudeTools(request, cwd))
      : [[call.tool, call.input] as const];
  return tools.map(([tool_name, tool_input]) => ({ ...base, tool_name, tool_input, tool_response: result }));
}

function asClaudeTools(request: ToolRequest, cwd: string): (readonly [string, unknown])[] {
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
