import { type Block, blocksOf, isEntry, type Message } from "./messages.ts";
import { BLOCK_ENVELOPE, REPLY_ENVELOPE, resultCap, STUB_SIZE, sizeOf } from "./size.ts";

/** Their results are words that the user typed, or that a child's parent wrote. */
const QUESTIONS = new Set<unknown>(["ask_question", "ask_followup_question", "ask_parent"]);
const RESULT_KEYS = '{"type":"tool_result","tool_use_id":"","name":"","content":[]}'.length;

/** A result, or one entry of a result that is a list. */
export interface Output {
  value: unknown;
  /** What a stub in its place would save. */
  excess: number;
}

export interface AnsweredCall {
  use: Block;
  /** Absent where the call was interrupted. */
  result?: Block;
  outputs: Output[];
}

interface Extent {
  /** The size of all the exchanges before it. */
  start: number;
  size: number;
  /** What stubs in place of its outputs would save. */
  excess: number;
}

/** One reply of the model, with the results of its calls. It is kept or folded as one, so no result is orphaned. */
export interface ModelReply extends Extent {
  kind: "reply";
  /** The index of its first message. */
  at: number;
  messages: Message[];
  calls: AnsweredCall[];
  /** Whether it is never folded: it holds the user's answer to a question, or is hardly longer than its stub. */
  isPinned: boolean;
}

/** One block of a user message that is not a result. */
interface UserBlock extends Extent {
  kind: "said";
  block: Block;
}

export type Exchange = ModelReply | UserBlock;

/** The same exchanges, with the same sizes, however the history's results are grouped into messages. */
export function exchangesOf(messages: readonly Message[]): Exchange[] {
  const exchanges: Exchange[] = [];
  let reply: ModelReply | undefined;
  for (let at = 0; at < messages.length; at++) {
    const message = messages[at] as Message;
    if (message.role === "assistant") {
      if (!reply || messages[at - 1]?.role !== "assistant") {
        reply = { kind: "reply", at, messages: [], calls: [], isPinned: false, start: 0, size: 0, excess: 0 };
        exchanges.push(reply);
      }
      reply.messages.push(message);
      reply.size += REPLY_ENVELOPE;
      for (const block of blocksOf(message)) {
        reply.size += sizeOf(block);
        if (block.type === "tool_use") reply.calls.push({ use: block, result: undefined, outputs: [] });
      }
      continue;
    }
    for (const block of blocksOf(message)) {
      if (block.type !== "tool_result") {
        const cap = block.type === "file" ? resultCap("read") : undefined;
        exchanges.push({ kind: "said", block, start: 0, size: BLOCK_ENVELOPE + sizeOf(block, cap), excess: 0 });
      } else if (reply) addResult(reply, block);
    }
  }
  let start = 0;
  for (const exchange of exchanges) {
    exchange.start = start;
    start += exchange.size;
    if (exchange.kind === "reply")
      exchange.isPinned =
        exchange.calls.length === 0
          ? exchange.size <= STUB_SIZE * 2
          : exchange.calls.some(({ use }) => QUESTIONS.has(use.name));
  }
  return exchanges;
}

function addResult(reply: ModelReply, result: Block): void {
  const call = reply.calls.find((open) => !open.result && open.use.id === result.tool_use_id);
  // Providers refuse a result without its call, so the folded part is better off without it.
  if (!call) return;
  const { content, tool_use_id = "", name = "" } = result;
  const cap = resultCap(call.use.name);
  call.result = result;
  reply.size += BLOCK_ENVELOPE + RESULT_KEYS + tool_use_id.length + name.length;
  for (const value of isEntryList(content) ? content : [content]) {
    const size = sizeOf(value, cap);
    const excess = Math.max(0, size - STUB_SIZE);
    call.outputs.push({ value, excess });
    reply.excess += excess;
    reply.size += size;
  }
}

export function isEntryList(content: unknown): content is unknown[] {
  return Array.isArray(content) && content.length > 0 && content.every(isEntry);
}

/** The text of a reply, or its reasoning. */
export function wordsOf({ messages }: ModelReply, field: "text" | "thinking" = "text"): string {
  return messages
    .flatMap(blocksOf)
    .flatMap((block) => block[field] ?? [])
    .join("\n");
}
