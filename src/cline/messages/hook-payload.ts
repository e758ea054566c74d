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
  /** Absent where the event is not about a tool. */
  call?: {
    tool: string;
    input: unknown;
    /** Absent in the extension. */
    id?: string;
    /** Only the CLI and the SDK take a changed input back. */
    canRewrite: boolean;
  };
  result?: unknown;
  prompt?: string;
}

const fieldsOf = (value: unknown): Fields => (typeof value === "object" && value !== null ? (value as Fields) : {});
const text = (value: unknown) => (typeof value === "string" && value ? value : undefined);

export function readHookPayload(json: string): HookPayload {
  const raw = fieldsOf(decoded(json.replace(/^\uFEFF/, "")));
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
  return {
    raw,
    conversation,
    session: text(fieldsOf(raw.sessionContext).rootSessionId) ?? conversation,
    workspaceRoots: Array.isArray(raw.workspaceRoots) ? raw.workspaceRoots.flatMap((root) => text(root) ?? []) : [],
    call: tool
      ? {
          tool,
          input: exact.input ?? Object.fromEntries(parameters),
          id: text(exact.id),
          canRewrite: raw.hookName === "tool_call",
        }
      : undefined,
    result: flattened.result,
    prompt: text(fieldsOf(raw.userPromptSubmit).prompt),
  };
}

/** A list or an object where `value` is one in JSON, and otherwise the string itself. */
function decoded(value: string): unknown {
  const parsed = parseJson(value);
  return typeof parsed === "object" ? parsed : value;
}
