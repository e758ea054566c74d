import {
  type Content,
  digest,
  type Format,
  firstFault,
  type Message,
  markedPrompt,
  namedEvent,
  newId,
  stopWord,
  textOf,
  unmarked,
} from "./format.ts";

interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: Content;
  thinking?: string;
  signature?: string;
}

interface Tool {
  name: string;
  type?: string;
  description?: string;
  input_schema?: Record<string, unknown>;
}

interface Body {
  model: string;
  system?: Content<Block>;
  tools?: Tool[];
  messages: { role: string; content: Content<Block> }[];
  thinking?: { type: string };
  cache_control?: object;
}

const MAX_CACHE_MARKS = 4;
/** These models think unasked, and bind a thinking block to all that came before it. */
const BINDS_THINKING = /claude-(fable-5-[1-9]|(opus|sonnet|haiku)-5-5)/;
const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

const blocksOf = (content: Content<Block>): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

/** The Messages API. */
export const anthropic: Format<Body> = {
  name: "anthropic",
  path: /\/messages$/,
  contentType: "text/event-stream",
  ping: namedEvent("ping"),
  overload: namedEvent("error", { error: { type: "overloaded_error", message: "Overloaded" } }),

  read({ model, system, messages, tools = [] }) {
    const names = new Map(messages.flatMap(({ content }) => blocksOf(content)).map(({ id, name }) => [id, name]));
    const fromUser = ({ type, text = "", content, tool_use_id }: Block): Message =>
      type === "tool_result"
        ? { role: "tool", text: textOf(content), tool: names.get(tool_use_id) }
        : { role: "user", text };
    return {
      model,
      messages: [
        { role: "system", text: textOf(system) },
        ...messages.flatMap(({ role, content }) =>
          role === "user"
            ? blocksOf(content).map(fromUser)
            : { role, text: textOf(blocksOf(content).filter(({ text }) => text)) },
        ),
      ],
      tools: tools.map(({ name, description = "", input_schema }) => ({ name, description, parameters: input_schema })),
    };
  },

  prompt: ({ tools = [], system, messages, cache_control }) =>
    markedPrompt([...tools, ...blocksOf(system), ...messages.flatMap((it) => blocksOf(it.content))], cache_control),

  refusal(body) {
    if (JSON.stringify(body).split('"cache_control":').length - 1 > MAX_CACHE_MARKS)
      return `A maximum of ${MAX_CACHE_MARKS} blocks with cache_control may be provided.`;
    if (body.messages.at(-1)?.role !== "user")
      return "This model does not support assistant message prefill. The conversation must end with a user message.";
    const ids = body.messages.flatMap(({ content }) => blocksOf(content).flatMap(({ id }) => id ?? []));
    if (new Set(ids).size < ids.length) return "messages: `tool_use` ids must be unique";
    return firstFault(body.tools, toolFault) ?? firstFault(body.messages, (_, index) => messageFault(body, index));
  },

  error: ({ status, message, errorCode }) => ({
    type: "error",
    error: { type: errorCode ?? ERROR_TYPES[status] ?? "api_error", message },
  }),

  stream(answer, body) {
    const { text, calls, usage } = answer;
    let count = 0;
    function block(content_block: object, ...deltas: object[]): string[] {
      const index = count++;
      return [
        namedEvent("content_block_start", { index, content_block }),
        ...deltas.map((delta) => namedEvent("content_block_delta", { index, delta })),
        namedEvent("content_block_stop", { index }),
      ];
    }
    const thinks = /^(enabled|adaptive)$/.test(body.thinking?.type ?? "") || BINDS_THINKING.test(body.model);
    const thinking = answer.thinking ?? (thinks ? "A thought." : "");
    const message = {
      id: newId("msg"),
      type: "message",
      role: "assistant",
      model: body.model,
      content: [],
      usage: {
        input_tokens: usage.input - usage.cacheRead - usage.cacheWrite,
        cache_read_input_tokens: usage.cacheRead,
        cache_creation_input_tokens: usage.cacheWrite,
        output_tokens: 0,
      },
    };
    const stop = stopWord(answer, { length: "max_tokens", filter: "refusal" });
    return {
      opening: [
        namedEvent("message_start", { message }),
        ...(thinking
          ? block(
              { type: "thinking", thinking: "", signature: "" },
              { type: "thinking_delta", thinking },
              { type: "signature_delta", signature: signatureOf(thinking, body, body.messages.length) },
            )
          : []),
        ...(text ? block({ type: "text", text: "" }, { type: "text_delta", text }) : []),
      ],
      closing: [
        ...calls.flatMap(({ tool, input, id = newId("toolu") }) =>
          block(
            { type: "tool_use", id, name: tool, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(input) },
          ),
        ),
        namedEvent("message_delta", {
          delta: { stop_reason: stop ?? (calls.length > 0 ? "tool_use" : "end_turn") },
          usage: { output_tokens: usage.output },
        }),
        namedEvent("message_stop"),
      ],
    };
  },
};

function signatureOf(thinking: string, { model, system, tools, messages }: Body, index: number): string {
  if (!BINDS_THINKING.test(model)) return `ant.${digest(thinking)}`;
  const before = messages.slice(0, index).map((it) => blocksOf(it.content).filter(({ type }) => type !== "thinking"));
  return `ant.${digest(thinking)}.${digest(unmarked([system, tools, before]))}`;
}

function toolFault({ name, type = "custom", input_schema: schema }: Tool, index: number): string | undefined {
  if (!/^[\w-]{1,128}$/.test(name)) return `tools.${index}.custom.name: String should match pattern`;
  if (type === "custom" && (schema?.type !== "object" || schema.anyOf || schema.oneOf || schema.allOf))
    return `tools.${index}.custom.input_schema: does not support oneOf, allOf, or anyOf at the top level`;
}

function messageFault(body: Body, index: number): string | undefined {
  const blocksAt = (offset: number) => blocksOf(body.messages[index + offset]?.content);
  const blocks = blocksAt(0);
  if (blocks.length === 0) return `messages.${index}: all messages must have non-empty content`;
  if (blocks.at(-1)?.type === "thinking")
    return `messages.${index}: The final block in an assistant message cannot be \`thinking\`.`;
  const answered = blocksAt(1)
    .filter((_, position, next) => next.slice(0, position).every(({ type }) => type === "tool_result"))
    .map(({ tool_use_id }) => tool_use_id);

  function blockFault({ type, text, id = "", input, tool_use_id, thinking = "", signature }: Block) {
    if (type === "text" && !text?.trim()) return "text content blocks must contain non-whitespace text";
    if (type === "thinking" && !signature?.startsWith(signatureOf(thinking, body, index)))
      return "Invalid `signature` in `thinking` block";
    if (type === "tool_result" && !blocksAt(-1).some((call) => call.id === tool_use_id))
      return `unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${tool_use_id}`;
    if (type !== "tool_use") return;
    if (!/^[\w-]+$/.test(id)) return "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'";
    if (typeof input !== "object" || !input || Array.isArray(input))
      return "tool_use.input: Input should be a valid dictionary";
    if (!answered.includes(id))
      return `\`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${id}`;
  }
  const fault = firstFault(blocks, blockFault);
  return fault && `messages.${index}: ${fault}`;
}
