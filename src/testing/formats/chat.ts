import {
  type Content,
  type Conversation,
  dataEvent,
  type Failure,
  type Format,
  firstFault,
  markedPrompt,
  newId,
  stopWord,
  type ToolOffer,
  textOf,
} from "./format.ts";

interface ChatMessage {
  role: string;
  content?: Content;
  reasoning_content?: string;
  tool_call_id?: string;
  tool_calls?: { id?: string; function: { name: string } }[];
}

export interface ChatBody {
  model: string;
  messages: ChatMessage[];
  tools?: { type: string; function?: ToolOffer }[];
  cache_control?: object;
}

/** These models always think, and want the reasoning behind each of their calls sent back. */
const WANTS_REASONING = /kimi|deepseek/i;
const NEEDS_CACHE_MARKS = /claude|anthropic/i;
const ERROR_CODES: Record<number, string> = { 401: "invalid_api_key", 429: "rate_limit_exceeded" };

export const openAiError = ({ status, message, errorCode }: Failure) => ({
  error: { message, code: errorCode ?? ERROR_CODES[status] },
});

export function readChat({ model, messages, tools = [] }: ChatBody): Conversation {
  let waiting: NonNullable<ChatMessage["tool_calls"]> = [];
  return {
    model,
    messages: messages.map(({ role, content, tool_calls, tool_call_id }) => {
      if (tool_calls) waiting = [...tool_calls];
      if (role !== "tool") return { role, text: textOf(content) };
      // Ollama's calls have no ids, and are answered in order.
      const index = waiting.findIndex(({ id }) => id === undefined || id === tool_call_id);
      return { role, text: textOf(content), tool: index < 0 ? "" : waiting.splice(index, 1)[0]?.function.name };
    }),
    tools: tools.map((tool) => tool.function ?? { name: tool.type, description: "", parameters: undefined }),
  };
}

/** OpenAI's chat completions, which the `cline` provider, OpenRouter and most other servers speak. */
export const chat: Format<ChatBody> = {
  name: "chat",
  path: /\/chat\/completions$/,
  contentType: "text/event-stream",
  ping: ": PROCESSING\n\n",
  overload: dataEvent({
    error: { code: 502, message: "Provider is overloaded" },
    choices: [{ index: 0, delta: { content: "" }, finish_reason: "error" }],
  }),
  read: readChat,

  prompt({ model, tools = [], messages, cache_control }) {
    // A mark turns a string into a list of parts, and the model reads both alike.
    const blocks = messages.flatMap(({ content, ...rest }) => [
      rest,
      ...(typeof content === "string" ? [{ type: "text", text: content }] : (content ?? [])),
    ]);
    const prompt = markedPrompt([...tools, ...blocks], cache_control);
    return NEEDS_CACHE_MARKS.test(model) ? prompt : { blocks: prompt.blocks };
  },

  refusal: ({ model, messages }) =>
    firstFault(messages, ({ tool_calls: calls = [], reasoning_content }, index) => {
      const answered = messages.slice(index + 1, index + 1 + calls.length).map(({ tool_call_id }) => tool_call_id);
      if (calls.some(({ id }) => !answered.includes(id)))
        return `An assistant message with 'tool_calls' must be followed by tool messages (index ${index})`;
      if (calls.length > 0 && WANTS_REASONING.test(model) && !reasoning_content)
        return `thinking is enabled but reasoning_content is missing in assistant tool call message at index ${index}`;
    }),

  error: openAiError,

  stream(answer, { model }) {
    const { text = "", thinking = WANTS_REASONING.test(model) ? "A thought." : "", calls, usage } = answer;
    const id = newId("chat");
    const chunk = (fields: object) => dataEvent({ id, object: "chat.completion.chunk", created: 0, model, ...fields });
    const say = (delta: object) => chunk({ choices: [{ index: 0, delta }] });
    const stop = stopWord(answer, { filter: "content_filter" }) ?? (calls.length > 0 ? "tool_calls" : "stop");
    const counts = {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
      completion_tokens_details: { reasoning_tokens: usage.reasoning },
      cost: usage.cost,
    };
    return {
      opening: [...(thinking ? [say({ reasoning_content: thinking })] : []), say({ role: "assistant", content: text })],
      closing: [
        ...calls.map(({ tool, input, id = newId("call") }, index) =>
          say({
            tool_calls: [{ index, id, type: "function", function: { name: tool, arguments: JSON.stringify(input) } }],
          }),
        ),
        chunk({
          choices: [{ index: 0, delta: {}, finish_reason: stop }],
          ...(answer.reportsUsage && { usage: counts }),
        }),
        "data: [DONE]\n\n",
      ],
    };
  },
};
