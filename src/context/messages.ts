/** A block of a message as builders get it and as histories are saved. Kinds that are not known here pass through. */
export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  /** Of a call. */
  id?: string;
  name?: string;
  input?: unknown;
  /** Of a result. */
  tool_use_id?: string;
  is_error?: boolean;
  /** Of a result or an attached file. */
  content?: unknown;
  path?: string;
}

export interface Message {
  id?: string;
  role: string;
  ts?: number;
  content: string | readonly Block[];
  /** Of a reply, in saved histories and counting calls. */
  modelInfo?: { provider?: string; id?: string };
}

/** One of the answers in the result of a built-in tool, which takes a list of files, commands or searches. */
export interface ResultEntry {
  query: string;
  result?: unknown;
  error?: unknown;
  success?: boolean;
}

export function blocksOf({ content }: Message): readonly Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function isEntry(value: unknown): value is ResultEntry {
  return typeof (value as ResultEntry | null)?.query === "string";
}

export function isThinking({ type }: Block): boolean {
  return type === "thinking" || type === "redacted_thinking";
}
