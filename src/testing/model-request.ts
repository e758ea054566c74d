import type { IncomingMessage } from "node:http";
import type { Format, FormatName, ToolOffer } from "./formats/format.ts";
import type { InputTokens } from "./prompt-cache.ts";

export interface ToolResult {
  tool: string;
  /** The result as the model reads it. */
  text: string;
  /** The same, parsed, where it is JSON. */
  value: unknown;
}

/** One request in any provider's format, in the terms that a script needs. */
export interface ModelRequest {
  format: FormatName;
  model: string;
  headers: IncomingMessage["headers"];
  /** The request as it was sent, parsed. */
  body: unknown;
  system: string;
  messages: { role: string; text: string }[];
  /** The text of every user message, oldest first. */
  prompts: string[];
  /** A tool that the provider runs itself has only a name. */
  tools: ToolOffer[];
  /** Every tool result in the history, oldest first. */
  results: ToolResult[];
  /** How many replies the history already holds. */
  turn: number;
  /** What the prompt cache counted, if it is on. */
  tokens?: InputTokens;
  /** Why the request got a 400 and never reached the script. */
  refusal?: string;
  /** Aborted when the client hangs up before the reply is complete. */
  signal: AbortSignal;
  receivedAt: number;
}

export function readModelRequest(
  format: Format,
  body: unknown,
  { url = "", headers }: IncomingMessage,
  signal: AbortSignal,
): ModelRequest {
  const { model, messages, tools } = format.read(body, url);
  const by = (...roles: string[]) => messages.filter(({ role }) => roles.includes(role));
  const textsBy = (...roles: string[]) => by(...roles).map(({ text }) => text);
  return {
    format: format.name,
    model,
    headers,
    body,
    system: textsBy("system", "developer").join("\n"),
    messages: messages.map(({ role, text }) => ({ role, text })),
    prompts: textsBy("user"),
    tools,
    results: by("tool").map(({ tool = "", text }) => ({ tool, text, value: parsedOrText(text) })),
    turn: by("assistant").length,
    signal,
    receivedAt: performance.now(),
  };
}

function parsedOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
