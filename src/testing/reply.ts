export interface ScriptedCall {
  tool: string;
  input: unknown;
  /** Absent: a new id in the provider's style. */
  id?: string;
}

export interface ScriptedUsage {
  /** All input tokens, cached or not. */
  input: number;
  /** All output tokens, reasoning included. */
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  reasoning?: number;
  /** Only chat completions carry a cost. */
  cost?: number;
}

export interface ScriptedReply {
  text?: string;
  /** Reasoning that comes before the text. */
  thinking?: string;
  calls?: ScriptedCall[];
  delayMs?: number;
  /** Absent: 100 in, or what the prompt cache counted, and 10 out. `null`: the provider reports no usage. */
  usage?: ScriptedUsage | null;
  /** An HTTP error status, sent in the provider's shape with `text` as its message. */
  status?: number;
  /** The error's type or code, in place of the provider's usual one for `status`. */
  errorCode?: string;
  /** With `status`: the wait that the provider asks for, in a header or, on Gemini, in the body. */
  retryAfterSeconds?: number;
  headers?: Record<string, string>;
  /**
   * After `text`: `cut` drops the connection, `end` closes it in good order, `error` reports an overload in the stream,
   * `stall` leaves it open, and `ping` leaves it open and sends keep-alives.
   */
  fault?: "cut" | "end" | "error" | "stall" | "ping";
  /** `length` (the output limit) and `filter` (a refusal) are put in the provider's words. Others are sent as given. */
  finishReason?: "length" | "filter" | (string & {});
}
