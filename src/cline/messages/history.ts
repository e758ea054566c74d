import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { AgentMessage, AgentMessagePart } from "@cline/shared";
import { type Block, blocksOf, type Message } from "../../context/messages.ts";

export function messageText({ content }: AgentMessage): string {
  return content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** A message as hooks show it, in the form that `initialMessages` takes. Cline does not export its own conversion. */
export function toSavedMessage({ id, role, content, createdAt, metadata, modelInfo }: AgentMessage) {
  return {
    id,
    role: role === "tool" ? "user" : role,
    content: content.flatMap(toBlock) as Block[],
    ts: createdAt,
    metadata,
    modelInfo,
  };
}

function toBlock(part: AgentMessagePart): object | [] {
  const { signature, thoughtSignature, details, data } = (("metadata" in part && part.metadata) || {}) as Record<
    string,
    unknown
  >;
  switch (part.type) {
    case "reasoning":
      return part.redacted
        ? { type: "redacted_thinking", data: data ?? "" }
        : { type: "thinking", thinking: part.text, signature, details };
    case "image":
      return typeof part.image === "string"
        ? { type: "image", data: part.image, mediaType: part.mediaType ?? "image/png" }
        : [];
    case "tool-call":
      return {
        type: "tool_use",
        id: part.toolCallId,
        name: part.toolName,
        input: part.input ?? {},
        signature: thoughtSignature ?? signature,
      };
    case "tool-result": {
      const { output } = part;
      const content = typeof output === "string" || Array.isArray(output) ? output : JSON.stringify(output ?? null);
      return {
        type: "tool_result",
        tool_use_id: part.toolCallId,
        name: part.toolName,
        content,
        is_error: part.isError,
      };
    }
    default:
      return part;
  }
}

/**
 * A saved history, made fit for a child to start from. It leaves out the reply in progress, whose calls have no results yet; Cline's
 * orders to call a completion tool, which children lack; and the signatures of reasoning, which can be bound to the parent's prompt.
 */
export function forkOf(messages: readonly Message[]): Message[] {
  const isKept = ({ type, text }: Block) =>
    type !== "redacted_thinking" && !text?.startsWith("[SYSTEM] This run is not complete");
  return messages
    .slice(
      0,
      messages.findLastIndex(({ role }) => role === "assistant"),
    )
    .map((message) => ({
      ...message,
      content: blocksOf(message)
        .filter(isKept)
        .map((block) => (block.type === "thinking" ? { ...block, signature: undefined } : block)),
    }))
    .filter(({ content }) => content.length > 0);
}

/** Whether the messages given to a builder hold a steer that names `receipt`, or the result of the call with that id. */
export function holdsReceipt(messages: readonly Message[], receipt: string): boolean {
  const holds = ({ type, text, tool_use_id }: Block) =>
    type === "text" ? text?.includes(receipt) : type === "tool_result" && tool_use_id === receipt;
  return messages.findLast((message) => blocksOf(message).some(holds)) !== undefined;
}

/** The same for a history that Cline has saved, in which the call's id alone shows only that the call was made. */
export function savedHistoryHolds(json: string, receipt: string): boolean {
  return (
    json.includes(`(${receipt})`) ||
    [": ", ":"].some((colon) => json.includes(`"tool_use_id"${colon}${JSON.stringify(receipt)}`))
  );
}

/** Keeps text from acting as a prompt's markup: Cline reads its own tags there, and attaches any file named after `@`. */
export function asPlainPrompt(text: string, workspace: string): string {
  return text
    .replace(/<(?=\/?(user_input|user_command|mode_notice|hook_context))/gi, "&lt;")
    .replace(/(?<=^|\s)@(\S+)/g, (mention, target: string) =>
      namesFile(target, workspace) ? `\\${mention}` : mention,
    );
}

function namesFile(target: string, workspace: string): boolean {
  let end = target.length;
  while (end > 0 && "),.:;!?`'\"".includes(target.charAt(end - 1))) end--;
  const path = target
    .slice(0, end)
    .replace(/^[(`'"]+/, "")
    .replaceAll("\\", "/");
  return path !== "" && existsSync(resolve(workspace, path));
}
