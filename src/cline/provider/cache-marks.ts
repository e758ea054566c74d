import { splitForCache } from "../../crew/child/prompt-layout.ts";

type Block = Record<string, unknown> & { text?: string };

interface WireMessage {
  role: string;
  content?: string | Block[] | null;
  cache_control?: unknown;
}

/** A request in the format of Anthropic, of chat completions or of Bedrock's Converse. */
export interface WireRequest {
  messages?: WireMessage[];
  system?: string | Block[];
  /** Has a gateway mark the last block. */
  cache_control?: unknown;
}

const MOST_MARKS = 4;

/**
 * Cline marks only the last user text, which in a child is its task. This moves the marks to where the next request, or
 * a sibling's, will look for them. `reminder` is the text at the request's end that will not be sent again.
 *
 * Returns the starts of the request that a sibling may share, shortest first. It returns nothing, and changes nothing,
 * where Cline set no mark: that provider caches by itself or not at all.
 */
export function markForCache(request: WireRequest, reminder?: string): unknown[] | undefined {
  const { messages } = request;
  if (!Array.isArray(messages)) return undefined;
  const sent = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  const isBedrock = sent.some((block) => block.cachePoint);
  const cache_control = [request, ...messages, ...sent].find((it) => it.cache_control)?.cache_control;
  if (!isBedrock && !cache_control) return undefined;

  if (reminder) delete request.cache_control;
  if (request.system) request.system = unmarked(request.system);
  const inputs = messages.filter(({ role }) => role !== "assistant");
  const splits = new Set<Block>();
  for (const message of inputs) {
    delete message.cache_control;
    message.content = unmarked(message.content).flatMap<Block>((block) => {
      if (message.role !== "user" || !block.text) return block;
      const pieces = splitForCache(block.text).map((text) => ({ ...block, text }));
      for (const piece of pieces.slice(0, -1)) splits.add(piece);
      return pieces;
    });
  }

  const blocksIn = (some: WireMessage[]) =>
    some.flatMap(({ role, content }) => (role === "assistant" ? [] : (content as Block[])));
  const system = request.system ?? blocksIn(messages.filter(({ role }) => role === "system" || role === "developer"));
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  const fresh = blocksIn(messages.slice(lastReply + 1));
  if (reminder && fresh.at(-1)?.text?.includes(reminder)) fresh.pop();
  const shared = [system.at(-1) as Block | undefined, ...fresh.filter((block) => splits.has(block)).slice(-2)];
  // A provider looks only 20 blocks back from a mark, which one reply with many calls can exceed.
  const previous = blocksIn(messages.slice(0, Math.max(0, lastReply))).at(-1);
  const wanted = [...new Set([...shared, fresh.at(-1), previous])].filter((block) => block !== undefined);

  const all = [...((request.system ?? []) as Block[]), ...messages.flatMap(partsOf)];
  const starts = shared.flatMap((block) => (block ? [all.slice(0, all.indexOf(block) + 1)] : []));
  const marked = new Set(wanted.slice(0, MOST_MARKS - (request.cache_control ? 1 : 0)));
  const mark = (blocks: Block[]) =>
    blocks.flatMap<Block>((block) => {
      if (!marked.has(block)) return block;
      return isBedrock ? [block, { cachePoint: { type: "default" } }] : { ...block, cache_control };
    });
  if (request.system) request.system = mark(request.system as Block[]);
  for (const message of inputs) message.content = mark(message.content as Block[]);
  return starts;
}

function partsOf(message: WireMessage): unknown[] {
  return message.role === "assistant" ? [message] : (message.content as Block[]);
}

/** Always a list, so that a message reads the same with a mark and without. Cline pads a marked text with a blank. */
function unmarked(content: WireMessage["content"]): Block[] {
  if (!Array.isArray(content)) return [{ type: "text", text: content ?? "" }];
  return content
    .filter((block, index) => !block.cachePoint && !(index > 0 && block.text === " "))
    .map(({ cache_control: _, ...block }) => block);
}
