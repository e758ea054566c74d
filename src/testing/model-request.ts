import type { IncomingHttpHeaders } from "node:http";

interface WireMessage {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string } }[];
}

interface WireRequest {
  model: string;
  messages: WireMessage[];
  tools?: { function: ToolOffer }[];
}

export interface ToolOffer {
  name: string;
  description: string;
  parameters: unknown;
}

export interface ToolResult {
  tool: string;
  /** The result as the model reads it. */
  text: string;
  /** The same, parsed, where it is JSON. */
  value: unknown;
}

/** One chat completion request, in the terms that a script needs. */
export interface ModelRequest {
  model: string;
  headers: IncomingHttpHeaders;
  system: string;
  messages: { role: string; text: string }[];
  /** The text of every user message, oldest first. */
  prompts: string[];
  tools: ToolOffer[];
  /** Every tool result in the history, oldest first. */
  results: ToolResult[];
  /** How many replies the history already holds. */
  turn: number;
  /** Aborted when the client hangs up before the reply is complete. */
  signal: AbortSignal;
  receivedAt: number;
}

export function readModelRequest(body: string, headers: IncomingHttpHeaders, signal: AbortSignal): ModelRequest {
  const wire = JSON.parse(body) as WireRequest;
  const messages = wire.messages.map((message) => ({ role: message.role, text: textOf(message) }));
  const textsBy = (...roles: string[]) => messages.filter(({ role }) => roles.includes(role)).map(({ text }) => text);
  const toolByCall = new Map(wire.messages.flatMap((m) => m.tool_calls ?? []).map((c) => [c.id, c.function.name]));
  return {
    model: wire.model,
    headers,
    system: textsBy("system", "developer").join("\n"),
    messages,
    prompts: textsBy("user"),
    tools: (wire.tools ?? []).map((tool) => tool.function),
    results: wire.messages
      .filter(({ role }) => role === "tool")
      .map((message) => {
        const text = textOf(message);
        return { tool: toolByCall.get(message.tool_call_id ?? "") ?? "", text, value: parsedOrText(text) };
      }),
    turn: textsBy("assistant").length,
    signal,
    receivedAt: performance.now(),
  };
}

function textOf({ content }: WireMessage): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? "");
}

function parsedOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
