import { Unreadable } from "../../guard/action.ts";
import { parseJson } from "../../system/attempt.ts";

/** The extension sends every parameter as a string, and these as JSON where they were not one. */
const STRUCTURED = ["commands", "args", "files", "paths", "file_paths", "queries", "requests"];

type Fields = Record<string, unknown>;

/** What either host tells a file hook. */
export interface HookPayload {
  /** As it came, for the hooks behind ours. */
  raw: Fields;
  /** The agent's own conversation. */
  conversation: string;
  /** The session that it belongs to. The extension does not tell the two apart. */
  session: string;
  workspaceRoots: string[];
  isFromExtension: boolean;
  /** Absent where the event is not about a tool. */
  call?: {
    tool: string;
    input: unknown;
    /** Absent in the extension. */
    id?: string;
    /** Only the CLI and the SDK take a changed input back. */
    canRewrite: boolean;
  };
  /** Present after a tool has run. */
  result?: { output: unknown; isError: boolean };
  prompt?: string;
  /** The agent's last words, where it has finished. */
  reply?: string;
  /** Present where the session is one of the crew's. */
  subagent?: { id: string; preset?: string };
}

const fieldsOf = (value: unknown): Fields => (typeof value === "object" && value !== null ? (value as Fields) : {});
const text = (value: unknown) => (typeof value === "string" && value ? value : undefined);

export const readHookPayload = (json: string): HookPayload => payloadOf(fieldsOf(decoded(json.replace(/^\uFEFF/, ""))));

/** A subagent's call as Cline's CLI would put it to a hook. */
export function subagentPayload(
  subagent: { id: string; preset?: string },
  workspace: string,
  { id, name, input }: { id?: string; name: string; input: unknown },
  result?: HookPayload["result"],
): HookPayload {
  const flat = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  const parameters = Object.fromEntries(Object.entries(fieldsOf(input)).map(([key, value]) => [key, flat(value)]));
  const { output, isError } = result ?? {};
  const about = result
    ? {
        hookName: "tool_result",
        tool_result: { id, name, input, output, error: isError ? flat(output) : undefined },
        postToolUse: { toolName: name, parameters, result: flat(output), success: !isError },
      }
    : { hookName: "tool_call", tool_call: { id, name, input }, preToolUse: { toolName: name, parameters } };
  const payload = payloadOf({
    clineVersion: "",
    timestamp: new Date().toISOString(),
    taskId: subagent.id,
    sessionContext: { rootSessionId: subagent.id },
    workspaceRoots: [workspace],
    agent_id: subagent.id,
    parent_agent_id: null,
    ...about,
  });
  return { ...payload, subagent };
}

function payloadOf(raw: Fields): HookPayload {
  if (Object.keys(raw).length === 0 || Array.isArray(raw))
    throw new Unreadable("the hook's input is not a JSON object with fields");
  const exact = fieldsOf(raw.tool_call ?? raw.tool_result);
  const flattened = fieldsOf(raw.preToolUse ?? raw.postToolUse);
  const tool = text(exact.name) ?? text(flattened.toolName);
  const parameters = Object.entries(fieldsOf(flattened.parameters)).map(([key, value]) => [
    key,
    STRUCTURED.includes(key) && typeof value === "string" ? decoded(value) : value,
  ]);
  const conversation = text(raw.taskId) ?? "";
  const session = text(fieldsOf(raw.sessionContext).rootSessionId) ?? conversation;
  // In a hub, a subagent's session id is its run's id and a suffix.
  const runId = /^crew_[^_]+/.exec(session)?.[0];
  const output = exact.output ?? (typeof flattened.result === "string" ? decoded(flattened.result) : flattened.result);
  return {
    raw,
    conversation,
    session,
    // The CLI and the SDK name their events in lower case.
    isFromExtension: /^[A-Z]/.test(text(raw.hookName) ?? ""),
    subagent: runId ? { id: runId } : undefined,
    workspaceRoots: Array.isArray(raw.workspaceRoots) ? raw.workspaceRoots.flatMap((root) => text(root) ?? []) : [],
    call: tool
      ? {
          tool,
          input: exact.input ?? Object.fromEntries(parameters),
          id: text(exact.id),
          canRewrite: raw.hookName === "tool_call",
        }
      : undefined,
    result: raw.postToolUse || raw.tool_result ? { output, isError: flattened.success === false } : undefined,
    reply: text(fieldsOf(raw.turn).outputText),
    prompt: text(fieldsOf(raw.userPromptSubmit).prompt),
  };
}

/** A list or an object where `value` is one in JSON, and otherwise the string itself. */
function decoded(value: string): unknown {
  const parsed = parseJson(value);
  return typeof parsed === "object" ? parsed : value;
}
