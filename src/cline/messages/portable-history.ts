import type { AgentMessage } from "@cline/shared";
import { portableCallId } from "../../context/ids.ts";
import { type Block, blocksOf, isThinking, type Message } from "../../context/messages.ts";
import type { Model } from "../../ledger/run.ts";

const isBlank = ({ type, text }: Pick<Block, "type" | "text">) => type === "text" && !text?.trim();
const isRecord = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Models do write blank text beside a call, and Anthropic refuses to be sent it back. */
export function withoutBlankText(messages: readonly AgentMessage[]): readonly AgentMessage[] {
  if (!messages.some(({ content }) => content.some(isBlank))) return messages;
  return messages
    .map((message) => ({ ...message, content: message.content.filter((part) => !isBlank(part)) }))
    .filter(({ content }) => content.length > 0);
}

/**
 * A saved history as `model` will accept it. A provider takes only its own model's reasoning and signatures, and has
 * its own rules for call ids. Some also refuse blank text, a reply of reasoning alone, and input that is no object.
 */
export function historyFor(model: Model, history: readonly Message[]): Message[] {
  const taken = new Set<string>();
  /** The new ids of the last reply's calls, by their old ones. Some servers give several calls one id. */
  let renamed = new Map<string | undefined, string[]>();

  function adopted(block: Block): Block | [] {
    if (isThinking(block)) return [];
    if (block.type !== "tool_use") return block;
    const id = portableCallId(block, taken);
    taken.add(id);
    renamed.set(block.id, [...(renamed.get(block.id) ?? []), id]);
    return { type: block.type, id, name: block.name, input: block.input };
  }

  function wellFormed(block: Block): Block | [] {
    if (block.type === "tool_result")
      return { ...block, tool_use_id: renamed.get(block.tool_use_id)?.shift() ?? block.tool_use_id };
    if (block.type === "tool_use" && !isRecord(block.input)) return { ...block, input: { input: block.input } };
    return isBlank(block) ? [] : block;
  }

  return history.flatMap((message) => {
    const { role, modelInfo } = message;
    const content = blocksOf(message);
    if (role === "assistant") renamed = new Map();
    const isForeign =
      role === "assistant" && (modelInfo?.provider !== model.providerId || modelInfo?.id !== model.modelId);
    const blocks = (isForeign ? content.flatMap(adopted) : content).flatMap(wellFormed);
    return blocks.every(isThinking) ? [] : { ...message, content: blocks };
  });
}
