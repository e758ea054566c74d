import { parseJson } from "../../system/attempt.ts";

type Fields = Record<string, unknown>;

/** The fields that matter here, of Anthropic's, OpenAI's two, Gemini's and Ollama's streams together. */
interface WireEvent {
  type?: string;
  delta?: { stop_reason?: string };
  response?: { incomplete_details?: { reason?: string } };
  choices?: { delta?: Fields; finish_reason?: string }[];
  candidates?: { content?: { parts?: Fields[] }; finishReason?: string }[];
  promptFeedback?: { blockReason?: string };
  message?: Fields;
  done?: boolean;
  done_reason?: string;
  error?: unknown;
}

export interface StreamEvent {
  /** Whether the model has produced something, as opposed to a greeting, a keep-alive or an empty delta. */
  hasContent: boolean;
  /** Whether it is of a format whose streams always name a stop reason. */
  promisesStop?: boolean;
  /** In the provider's own word. */
  stopReason?: string;
  /** Whether it is the `[DONE]` that closes a stream of chat completions. */
  isDone?: boolean;
  isError?: boolean;
}

const GREETING = /^(message_start|response\.(created|queued|in_progress))$/;
const KEEP_ALIVE = /ping$|keep.?alive|heartbeat/i;

/** Gives the lines that each chunk of a stream completes. Call it without a chunk at the stream's end. */
export function lineSplitter(): (chunk?: Uint8Array) => string[] {
  const decoder = new TextDecoder();
  let unfinished = "";
  return (chunk) => {
    const lines = (chunk ? decoder.decode(chunk, { stream: true }) : "\n").split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    return lines;
  };
}

/** Reads one line of server-sent events or of line-delimited JSON. */
export function readStreamEvent(line: string): StreamEvent {
  const data = line.replace(/^data:/, "").trim();
  const event = data.startsWith("{") ? parseJson<WireEvent>(data) : undefined;
  if (!event) return { hasContent: false, isDone: data === "[DONE]" };
  const { type = "", choices, candidates, message, done } = event;
  if (event.error || type === "error" || type === "response.failed") return { hasContent: false, isError: true };
  const deltas =
    choices?.map(({ delta }) => delta) ??
    candidates?.flatMap(({ content }) => content?.parts ?? []) ??
    (done === undefined ? undefined : [message]);
  return {
    hasContent: deltas?.some(saysSomething) ?? !(GREETING.test(type) || KEEP_ALIVE.test(type) || data === "{}"),
    promisesStop: deltas !== undefined || GREETING.test(type),
    stopReason: stopReasonIn(event) || undefined,
  };
}

function stopReasonIn(event: WireEvent): string | undefined {
  if (event.type === "response.completed" || event.type === "response.incomplete")
    return event.response?.incomplete_details?.reason ?? event.type.replace("response.", "");
  if (event.done) return event.done_reason || "stop";
  return (
    event.delta?.stop_reason ??
    event.choices?.[0]?.finish_reason ??
    event.candidates?.[0]?.finishReason ??
    event.promptFeedback?.blockReason
  );
}

function saysSomething(delta?: Fields): boolean {
  return Object.entries(delta ?? {}).some(([key, it]) => key !== "role" && (Array.isArray(it) ? it.length > 0 : it));
}
