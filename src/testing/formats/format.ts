import { createHash, randomUUID } from "node:crypto";
import type { ScriptedCall, ScriptedReply, ScriptedUsage } from "../reply.ts";

export type FormatName = "anthropic" | "responses" | "gemini" | "chat" | "ollama";

export interface ToolOffer {
  name: string;
  description: string;
  parameters: unknown;
}

/** A message in any format. Each tool result is a message of its own, with the role `tool`. */
export interface Message {
  role: string;
  text: string;
  tool?: string;
}

export interface Conversation {
  model: string;
  messages: Message[];
  tools: ToolOffer[];
}

/** A request as a prompt cache sees it. */
export interface Prompt {
  blocks: unknown[];
  /** The indexes of the blocks that carry a cache mark. Absent: the provider caches without marks. */
  marks?: number[];
}

export interface Failure extends Pick<ScriptedReply, "errorCode" | "retryAfterSeconds"> {
  status: number;
  message: string;
}

export interface Answer extends Omit<ScriptedReply, "usage"> {
  calls: ScriptedCall[];
  usage: Required<Omit<ScriptedUsage, "cost">> & Pick<ScriptedUsage, "cost">;
  reportsUsage: boolean;
}

/** A streamed reply, in the pieces between which it can break. */
export interface Stream {
  /** Up to the end of the text. */
  opening: string[];
  /** The calls, the stop reason and the usage. */
  closing: string[];
}

/** One provider's wire format. */
export interface Format<Body = unknown> {
  name: FormatName;
  path: RegExp;
  contentType: string;
  /** What keeps a connection alive and says nothing. */
  ping: string;
  /** An overload that is reported after the reply has begun. */
  overload: string;
  read(body: Body, url: string): Conversation;
  prompt(body: Body): Prompt;
  /** The message of the 400 that the real service would give. */
  refusal(body: Body): string | undefined;
  error(failure: Failure): object;
  stream(answer: Answer, body: Body): Stream;
}

export type Content<Block = { text?: string }> = string | Block[] | null | undefined;

export const textOf = (content: Content): string =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? "");

export const newId = (prefix: string): string => `${prefix}_${randomUUID().slice(0, 13).replace("-", "")}`;

/** JSON without cache marks, which are no part of what a model reads. */
export const unmarked = (value: unknown): string =>
  JSON.stringify(value ?? null, (key, it) => (key === "cache_control" ? undefined : it));

export const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 20);

export const dataEvent = (data: object): string => `data: ${JSON.stringify(data)}\n\n`;

export const namedEvent = (type: string, fields: object = {}): string =>
  `event: ${type}\n${dataEvent({ type, ...fields })}`;

/** The provider's word for why a reply ended, if the script gave a reason. */
export const stopWord = ({ finishReason }: Answer, words: Record<string, string>): string | undefined =>
  finishReason && (words[finishReason] ?? finishReason);

/** The first fault that `check` finds among `items`. */
export const firstFault = <T>(items: T[] | undefined, check: (item: T, index: number) => string | undefined) =>
  items?.map(check).find(Boolean);

/** `automatic`: the request has a mark at its top level, which stands for one on the last block. */
export function markedPrompt(blocks: object[], automatic: unknown): Prompt {
  const isMarked = (block: object, index: number) =>
    JSON.stringify(block).includes('"cache_control":') || (automatic && index === blocks.length - 1);
  return { blocks, marks: blocks.flatMap((block, index) => (isMarked(block, index) ? [index] : [])) };
}
