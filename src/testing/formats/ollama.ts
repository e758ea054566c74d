import { type ChatBody, readChat } from "./chat.ts";
import type { Format } from "./format.ts";

const line = (fields: object) => `${JSON.stringify(fields)}\n`;

/** Ollama's own API. It refuses no history, and does not report its cache. */
export const ollama: Format<ChatBody> = {
  name: "ollama",
  path: /\/api\/chat$/,
  contentType: "application/x-ndjson",
  ping: "\n",
  overload: line({ error: "server busy, please try again" }),
  read: readChat,
  prompt: ({ tools = [], messages }) => ({ blocks: [...tools, ...messages], marks: [] }),
  refusal: () => undefined,
  error: ({ message }) => ({ error: message }),

  stream({ text = "", thinking, calls, usage, reportsUsage, finishReason = "stop" }, { model }) {
    const say = (message: object, fields: object = { done: false }) =>
      line({
        model,
        created_at: new Date().toISOString(),
        message: { role: "assistant", content: "", ...message },
        ...fields,
      });
    const counts = reportsUsage && { prompt_eval_count: usage.input, eval_count: usage.output };
    return {
      opening: [...(thinking ? [say({ thinking })] : []), say({ content: text })],
      closing: [
        ...calls.map(({ tool, input }) => say({ tool_calls: [{ function: { name: tool, arguments: input } }] })),
        say({}, { done: true, done_reason: finishReason, ...counts }),
      ],
    };
  },
};
