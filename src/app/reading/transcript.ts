import { toolCallOf } from "../../cline/messages/calls.ts";
import { type Block, blocksOf, type Message } from "../../context/messages.ts";
import { parseJson } from "../../system/attempt.ts";

/** One thing said or done in a child's session. */
export interface TranscriptEntry {
  /** `prompt` is what the child was told. */
  kind: "prompt" | "reply" | "thinking" | "call" | "result";
  at?: number;
  text: string;
  /** These two are on calls and results. */
  tool?: string;
  callId?: string;
  failed?: boolean;
}

/** Messages as the ledger stores them, made readable. */
export function transcriptEntriesOf(messages: readonly Message[]): TranscriptEntry[] {
  return messages.flatMap((message) =>
    blocksOf(message)
      .flatMap((block) => entryOf(block, message.role) ?? [])
      .map((entry) => ({ ...entry, at: message.ts })),
  );
}

function entryOf(block: Block, role: string): TranscriptEntry | undefined {
  const { type, name: tool = "", text = "" } = block;
  if (type === "thinking") return { kind: "thinking", text: block.thinking ?? "" };
  if (type === "tool_use") {
    const { description } = toolCallOf(tool, block.input);
    return { kind: "call", tool, callId: block.id, text: description.slice(tool.length + 2) };
  }
  if (type === "tool_result") {
    const outcomes = outcomesIn(block.content);
    const failed = block.is_error || outcomes.some((outcome) => outcome.failed);
    return { kind: "result", tool, callId: block.tool_use_id, failed, text: outcomes.map((it) => it.text).join("\n") };
  }
  if (type !== "text" || !text.trim()) return undefined;
  if (role === "assistant") return { kind: "reply", text };
  return { kind: "prompt", text: /^<user_input[^>]*>(.*)<\/user_input>$/s.exec(text)?.[1] ?? text };
}

/** Cline's own tools answer `{query, result, success, error}`, alone or in a list, and sometimes as JSON text. */
function outcomesIn(content: unknown): { text: string; failed: boolean }[] {
  if (Array.isArray(content)) return content.flatMap(outcomesIn);
  if (typeof content === "string") {
    const value = /^[[{]/.test(content) ? parseJson(content) : undefined;
    return value === undefined ? [{ text: content, failed: false }] : outcomesIn(value);
  }
  const { type, text, result, error, success, status } = (content ?? {}) as Record<string, unknown>;
  if (type === "image") return [{ text: "[image]", failed: false }];
  if (type === "text" && typeof text === "string") return [{ text, failed: false }];
  if (typeof success !== "boolean") return [{ text: JSON.stringify(content), failed: error !== undefined && !status }];
  const said =
    typeof result === "string"
      ? result
      : result &&
        outcomesIn(result)
          .map((it) => it.text)
          .join("\n");
  return [{ text: [error, said].filter(Boolean).join("\n"), failed: !success }];
}
