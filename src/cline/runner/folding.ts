import type { AgentExtension, AgentMessage, AgentMessagePart, Message } from "@cline/shared";
import { fold } from "../../context/fold.ts";
import type { FoldLimits } from "../../context/limits.ts";
import type { Block, Message as FoldedMessage } from "../../context/messages.ts";
import { toSavedMessage } from "../messages/history.ts";
import type { ChildContext } from "./child-context.ts";

export const CONTEXT_BUILDER = "cline-crew-context";

/** Folds the history of a session in this process. */
export function foldingExtension(context: ChildContext): AgentExtension {
  const build = (messages: Message[]) => (context.limits ? fold(messages, context.limits) : messages);
  return {
    name: CONTEXT_BUILDER,
    manifest: { capabilities: ["messageBuilders"] },
    setup: (api) => api.registerMessageBuilder({ name: CONTEXT_BUILDER, build }),
  };
}

/** The same for a request as a hook sees it. A hub takes hooks from its clients, but no builders. */
export function foldRequest(messages: readonly AgentMessage[], limits: FoldLimits): readonly AgentMessage[] {
  const originals = new Map(messages.map((message) => [toSavedMessage(message) as FoldedMessage, message]));
  const history = [...originals.keys()];
  const folded = fold(history, limits);
  if (folded === history) return messages;
  return folded.map((message, index) => {
    const original = originals.get(message);
    if (original) return original;
    const content = (message.content as Block[]).map(toPart);
    return {
      id: `crew_folded_${index}`,
      role: content[0]?.type === "tool-result" ? "tool" : "user",
      content,
      createdAt: 0,
    };
  });
}

/** Folding makes only user messages, so these are all the kinds of block that can need turning back. */
function toPart(block: Block): AgentMessagePart {
  if (block.type === "tool_result") {
    const { tool_use_id: toolCallId = "", name: toolName = "", content: output, is_error: isError } = block;
    return { type: "tool-result", toolCallId, toolName, output, isError };
  }
  if (block.type !== "image") return block as AgentMessagePart;
  const { data, mediaType } = block as Block & { data: string; mediaType: string };
  return { type: "image", image: data, mediaType };
}
