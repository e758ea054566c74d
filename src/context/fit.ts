import { exchangesOf } from "./exchanges.ts";
import { callId } from "./ids.ts";
import { type Block, blocksOf, type Message } from "./messages.ts";
import { CHARS_PER_TOKEN, resultCap, STUB_SIZE } from "./size.ts";

const SHRINK = 0.85;

/**
 * Shortens the longest results of a request that is too large even when folded. Some servers would otherwise drop its
 * oldest messages, the task first, without a word.
 */
export function fitted<T extends Message>(messages: T[], mostTokens: number): T[] {
  const calls = exchangesOf(messages).flatMap((exchange) =>
    exchange.kind === "reply" && !exchange.isPinned ? exchange.calls : [],
  );
  const ids = new Map(calls.map((call) => [call.result, callId(call)]));
  let shortened = messages;
  for (let cap = resultCap("read"); cap > STUB_SIZE && tokensIn(shortened) > mostTokens; cap *= SHRINK) {
    const shorten = (block: Block) => {
      const id = ids.get(block);
      return id ? { ...block, content: capped(block.content, Math.floor(cap), id) } : block;
    };
    shortened = messages.map((message) => ({ ...message, content: blocksOf(message).map(shorten) }));
  }
  return shortened;
}

function tokensIn(messages: readonly Message[]): number {
  return exchangesOf(messages).reduce((sum, { size }) => sum + size, 0) / CHARS_PER_TOKEN;
}

/** Both ends stay, because a command's last lines are mostly its summary. */
function capped(value: unknown, cap: number, id: string): unknown {
  if (typeof value === "string") {
    if (value.length <= cap) return value;
    const note = `\n[Shortened to fit the model's window. The whole text: recall_output id ${id}]\n`;
    return `${value.slice(0, cap * 0.75)}${note}${value.slice(-cap * 0.25)}`.toWellFormed();
  }
  if (Array.isArray(value)) return value.map((item) => capped(item, cap, id));
  if (typeof value !== "object" || value === null || (value as Block).type === "image") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, capped(item, cap, id)]));
}
