import { oneLine } from "../text/clip.ts";
import { hasFailed } from "./calls.ts";
import { type AnsweredCall, isEntryList, type ModelReply, type Output, wordsOf } from "./exchanges.ts";
import { callId, textId } from "./ids.ts";
import type { Block, ResultEntry } from "./messages.ts";
import { STUB_SIZE } from "./size.ts";

// What stands in for folded things. None of it is put in the model's own mouth, where it would be imitated.

const GLIMPSE = 80;
const DELIVERY = /^(?:<user_input[^>]*>)?\[crew\] Subagent output follows\. .*\(delivery \w+\)\n/;
const [OPEN, CLOSE] = ["<subagent_output>\n", "\n</subagent_output>"];

const wayBack = (id: string) => `recall_output id ${id}`;

export function answerStub(reply: ModelReply): Block {
  const text = wordsOf(reply);
  const glimpse = JSON.stringify(oneLine(text, GLIMPSE));
  return { type: "text", text: `[crew] Your reply here is folded (${wayBack(textId(text))}): ${glimpse}` };
}

/** The call's result, with only the outputs that are small or `wanted`. */
export function trimmedResult(call: AnsweredCall, result: Block, wanted: ReadonlySet<object>): Block {
  const stays = (output: Output) => output.excess === 0 || wanted.has(output);
  if (call.outputs.every(stays)) return result;
  const stub = (output?: Output) =>
    `[${hasFailed(call, output) ? "Failed" : "Done"}. Folded: ${wayBack(callId(call))}]`;
  if (!isEntryList(result.content)) return { ...result, content: stub(call.outputs[0]) };
  const entryStub = (output: Output): ResultEntry => {
    const { query, success } = output.value as ResultEntry;
    return { query: oneLine(query, 200), result: stub(output), success };
  };
  return { ...result, content: call.outputs.map((output) => (stays(output) ? output.value : entryStub(output))) };
}

export function attachedOrSaid({ type, text, content }: Block): string | undefined {
  return type === "file" && typeof content === "string" ? content : text;
}

/** A user block as it stays for ever. Only what nobody typed is shortened: attached files and subagents' results. */
export function lastingBlock(block: Block): Block {
  const text = attachedOrSaid(block);
  if (!text || text.length <= STUB_SIZE || (block.type !== "file" && !DELIVERY.test(text))) return block;
  const note = `Folded: ${wayBack(textId(text))}`;
  if (block.type === "file") return { type: "text", text: `[crew] Attached: ${JSON.stringify(block.path)}. ${note}` };
  // A child can get its parent's words in the same block, so only what lies between the tags goes.
  const [heading, ...reports] = text.split(OPEN);
  const shortened = reports.map((report) => {
    const end = report.indexOf(CLOSE);
    return end <= STUB_SIZE ? report : `${oneLine(report, GLIMPSE * 2)}\n[${note}]${report.slice(end)}`;
  });
  return { ...block, text: [heading, ...shortened].join(OPEN) };
}
