import type { Cut } from "./cutter.ts";
import { type Exchange, exchangesOf, type ModelReply } from "./exchanges.ts";
import { fitted } from "./fit.ts";
import { foldHistoryOf } from "./fold-history.ts";
import type { FoldLimits } from "./limits.ts";
import type { Block, Message } from "./messages.ts";
import { recordOf } from "./record.ts";
import { CHARS_PER_TOKEN } from "./size.ts";
import { answerStub, lastingBlock, trimmedResult } from "./stubs.ts";

/** The history as it is to be sent: a pure function of its arguments. On any fault, the history itself. */
export function fold<T extends Message>(messages: T[], limits: FoldLimits, onFault?: (error: unknown) => void): T[] {
  try {
    const exchanges = exchangesOf(messages);
    const { cut, size } = foldHistoryOf(exchanges, limits);
    const recent = cut ? messages.slice((exchanges[cut.recent] as ModelReply).at) : messages;
    const folded = cut ? [...(foldedPart(exchanges.slice(0, cut.recent), cut) as T[]), ...recent] : messages;
    return limits.most && size > limits.most * CHARS_PER_TOKEN ? fitted(folded, limits.most) : folded;
  } catch (error) {
    onFault?.(error);
    return messages;
  }
}

function foldedPart(exchanges: readonly Exchange[], { kept, recordRoom }: Cut): Message[] {
  const messages: Message[] = [];
  let said: Block[] | undefined;
  // Some models refuse two user messages in a row.
  const say = (block: Block) => {
    if (said) return void said.push(block);
    said = [block];
    messages.push({ role: "user", content: said });
  };
  // Later than the user's last words, the record would start a new turn, which the replies' thinking is not part of.
  const recordAt = exchanges.findLastIndex(({ kind }) => kind === "said");
  const record = { type: "text", text: recordOf(exchanges, recordRoom) };
  if (recordAt === -1) say(record);

  for (const [index, exchange] of exchanges.entries()) {
    if (exchange.kind === "said") {
      say(kept.has(exchange) ? exchange.block : lastingBlock(exchange.block));
      if (index === recordAt) say(record);
    } else if (kept.has(exchange) || exchange.isPinned) {
      said = undefined;
      const results = exchange.calls.flatMap((call) => {
        if (!call.result) return [];
        return exchange.isPinned ? call.result : trimmedResult(call, call.result, kept);
      });
      messages.push(...exchange.messages);
      if (results.length > 0) messages.push({ role: "user", content: results });
    } else if (exchange.calls.length === 0) say(answerStub(exchange));
  }
  return messages;
}
