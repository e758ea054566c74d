import { openAiError } from "./chat.ts";
import { type Content, type Format, firstFault, type Message, namedEvent, newId, stopWord, textOf } from "./format.ts";

interface Item {
  type?: string;
  role?: string;
  id?: string;
  content?: Content;
  call_id?: string;
  name?: string;
  output?: Content;
  encrypted_content?: string;
}

interface Tool {
  type: string;
  name?: string;
  description?: string;
  strict?: boolean;
  parameters?: Record<string, unknown>;
}

interface Body {
  model: string;
  instructions?: string;
  input: Item[];
  tools?: Tool[];
  store?: boolean;
}

const MAX_CALL_ID = 64;
const ENCRYPTED = "openai.encrypted";

/** OpenAI's Responses API. */
export const responses: Format<Body> = {
  name: "responses",
  path: /\/responses$/,
  contentType: "text/event-stream",
  ping: namedEvent("keepalive"),
  overload: namedEvent("error", {
    sequence_number: 0,
    error: { type: "server_error", code: "server_is_overloaded", message: "Our servers are currently overloaded." },
  }),

  read({ model, instructions, input, tools = [] }) {
    const names = new Map(input.filter(({ name }) => name).map(({ call_id, name }) => [call_id, name]));
    const messages: Message[] = instructions ? [{ role: "system", text: instructions }] : [];
    for (const { type, role = "assistant", content, output, call_id } of input) {
      const last = messages.at(-1);
      if (type === "function_call_output")
        messages.push({ role: "tool", text: textOf(output), tool: names.get(call_id) });
      else if (role === "assistant" && last?.role === role) last.text += textOf(content);
      else messages.push({ role, text: textOf(content) });
    }
    return {
      model,
      messages,
      tools: tools.map(({ type, name = type, description = "", parameters }) => ({ name, description, parameters })),
    };
  },

  prompt: ({ tools = [], instructions, input }) => ({ blocks: [...tools, instructions, ...input] }),

  refusal: (body) =>
    firstFault(body.tools, toolFault) ?? firstFault(body.input, (item, index) => itemFault(item, index, body)),

  error: openAiError,

  stream(answer, { model }) {
    const { text, thinking = "A thought.", calls, usage } = answer;
    let count = 0;
    function item(start: Item & { arguments?: string }, end: object, ...events: [string, object][]): string[] {
      const output_index = count++;
      return [
        namedEvent("response.output_item.added", { output_index, item: start }),
        ...events.map(([type, it]) => namedEvent(`response.${type}`, { item_id: start.id, output_index, ...it })),
        namedEvent("response.output_item.done", { output_index, item: { ...start, ...end } }),
      ];
    }
    const reason = stopWord(answer, { length: "max_output_tokens", filter: "content_filter" });
    return {
      opening: [
        namedEvent("response.created", { response: { id: newId("resp"), created_at: 1, model } }),
        ...item(
          { type: "reasoning", id: newId("rs") },
          { encrypted_content: ENCRYPTED, summary: [] },
          ["reasoning_summary_part.added", { summary_index: 0 }],
          ["reasoning_summary_text.delta", { summary_index: 0, delta: thinking }],
          ["reasoning_summary_part.done", { summary_index: 0 }],
        ),
        ...(text ? item({ type: "message", id: newId("msg") }, {}, ["output_text.delta", { delta: text }]) : []),
      ],
      closing: [
        ...calls.flatMap(({ tool, input, id = newId("call") }) =>
          item(
            { type: "function_call", id: newId("fc"), call_id: id, name: tool, arguments: "" },
            { arguments: JSON.stringify(input), status: "completed" },
            ["function_call_arguments.delta", { delta: JSON.stringify(input) }],
          ),
        ),
        namedEvent(reason ? "response.incomplete" : "response.completed", {
          response: {
            incomplete_details: reason && { reason },
            usage: {
              input_tokens: usage.input,
              input_tokens_details: { cached_tokens: usage.cacheRead },
              output_tokens: usage.output,
              output_tokens_details: { reasoning_tokens: usage.reasoning },
            },
          },
        }),
      ],
    };
  },
};

function toolFault({ type, name, strict, parameters }: Tool): string | undefined {
  if (type !== "function") return;
  if (parameters?.type !== "object") return `Invalid schema for function '${name}'`;
  if (strict && parameters.additionalProperties !== false)
    return `Invalid schema for function '${name}': 'additionalProperties' is required to be supplied and to be false.`;
}

function itemFault(item: Item, index: number, { input, store }: Body): string | undefined {
  const { type, id, call_id = "", encrypted_content } = item;
  const has = (items: Item[], wanted: string) => items.some((it) => it.type === wanted && it.call_id === call_id);
  const next = input[index + 1];
  if (call_id.length > MAX_CALL_ID) return `Invalid 'input[${index}].call_id': string too long.`;
  if (type === "reasoning" && (!next || next.role === "user"))
    return `Item '${id}' of type 'reasoning' was provided without its required following item.`;
  if (encrypted_content && encrypted_content !== ENCRYPTED)
    return `The encrypted content for item ${id} could not be verified.`;
  if (store === false && (type === "item_reference" || (type === "reasoning" && !encrypted_content)))
    return `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false.`;
  if (type === "function_call" && !has(input, "function_call_output"))
    return `No tool output found for function call ${call_id}.`;
  if (type === "function_call_output" && !has(input.slice(0, index), "function_call"))
    return `No tool call found for function call output with call_id ${call_id}.`;
}
