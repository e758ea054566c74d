import { dataEvent, type Format, firstFault, type Message, newId, stopWord, type ToolOffer, textOf } from "./format.ts";

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: object;
  functionResponse?: { name: string; response: { content?: unknown } };
}

interface Schema {
  type?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  anyOf?: Schema[];
}

interface Declaration {
  name: string;
  description: string;
  parameters?: Schema;
  parametersJsonSchema?: unknown;
}

interface Body {
  systemInstruction?: { parts: Part[] };
  contents: { role: string; parts: Part[] }[];
  tools?: { functionDeclarations?: Declaration[] }[];
}

const SCHEMA_KEYS =
  `type format title description nullable enum maxItems minItems properties required minProperties maxProperties
  minLength maxLength pattern example anyOf propertyOrdering default items minimum maximum`.split(/\s+/);
const VALID_SIGNATURE = /^(gem_|skip_thought_signature_validator$)/;
const STATUSES: Record<number, string> = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  503: "UNAVAILABLE",
};

/** Google's `streamGenerateContent`. */
export const gemini: Format<Body> = {
  name: "gemini",
  path: /:streamGenerateContent$/,
  contentType: "text/event-stream",
  ping: ": keep-alive\n\n",
  overload: dataEvent({ error: { code: 503, message: "The model is overloaded.", status: "UNAVAILABLE" } }),

  read: ({ systemInstruction, contents, tools = [] }, url) => ({
    model: url.match(/models\/([^:]+)/)?.[1] ?? "",
    messages: [
      { role: "system", text: textOf(systemInstruction?.parts) },
      ...contents.flatMap(({ role, parts }) =>
        role === "user"
          ? parts.map(fromUser)
          : { role: "assistant", text: textOf(parts.filter(({ text, thought }) => text && !thought)) },
      ),
    ],
    tools: tools.flatMap((tool) =>
      (tool.functionDeclarations ?? Object.keys(tool).map((name) => ({ name, description: "" }))).map(offer),
    ),
  }),

  prompt: ({ systemInstruction, tools = [], contents }) => ({ blocks: [...tools, systemInstruction, ...contents] }),

  refusal: ({ contents, tools = [] }) =>
    firstFault(
      tools.flatMap((tool) => tool.functionDeclarations ?? []),
      ({ name, parameters }) => schemaFault(parameters, name),
    ) ?? firstFault(contents, ({ parts }, index) => turnFault(parts, index, contents)),

  error: ({ status, message, errorCode, retryAfterSeconds }) => ({
    error: {
      code: status,
      message,
      status: errorCode ?? STATUSES[status] ?? "INTERNAL",
      ...(retryAfterSeconds !== undefined && {
        details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${retryAfterSeconds}s` }],
      }),
    },
  }),

  stream(answer) {
    const { text, thinking = "A thought.", calls, usage } = answer;
    const say = (part: Part) => dataEvent({ candidates: [{ content: { role: "model", parts: [part] } }] });
    const parts = calls.map(({ tool, input, id }, index) => ({
      functionCall: { id, name: tool, args: input },
      ...(index === 0 && { thoughtSignature: newId("gem") }),
    }));
    const finishReason = stopWord(answer, { length: "MAX_TOKENS", filter: "SAFETY" }) ?? "STOP";
    const usageMetadata = {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cacheRead,
      candidatesTokenCount: usage.output - usage.reasoning,
      thoughtsTokenCount: usage.reasoning,
      totalTokenCount: usage.input + usage.output,
    };
    return {
      opening: [say({ text: thinking, thought: true }), ...(text ? [say({ text })] : [])],
      closing: [
        dataEvent({
          candidates: [{ content: { role: "model", parts }, finishReason }],
          ...(answer.reportsUsage && { usageMetadata }),
        }),
      ],
    };
  },
};

function offer({ name, description, parameters, parametersJsonSchema }: Declaration): ToolOffer {
  return { name, description, parameters: parameters ?? parametersJsonSchema };
}

function fromUser({ text = "", functionResponse }: Part): Message {
  if (!functionResponse) return { role: "user", text };
  const { content } = functionResponse.response;
  const result = typeof content === "string" ? content : JSON.stringify(content);
  return { role: "tool", text: result, tool: functionResponse.name };
}

function schemaFault(schema: Schema | undefined, at: string): string | undefined {
  if (!schema) return;
  const unknown = Object.keys(schema).find((key) => !SCHEMA_KEYS.includes(key));
  if (unknown) return `Invalid JSON payload received. Unknown name "${unknown}" at '${at}'`;
  if (schema.type === "array" && !schema.items) return `${at}.items: missing field.`;
  const inner = [...Object.entries(schema.properties ?? {}), ...Object.entries(schema.anyOf ?? [])];
  return firstFault(inner, ([key, it]) => schemaFault(it, `${at}.${key}`)) ?? schemaFault(schema.items, `${at}.items`);
}

function turnFault(parts: Part[], index: number, contents: Body["contents"]): string | undefined {
  if (parts.length === 0) return `GenerateContentRequest.contents[${index}].parts: contents.parts must not be empty.`;
  if (parts.some(({ thoughtSignature }) => thoughtSignature && !VALID_SIGNATURE.test(thoughtSignature)))
    return "Corrupted thought signature.";
  const calls = parts.filter(({ functionCall }) => functionCall);
  if (calls.length === 0) return;
  if (contents[index - 1]?.role !== "user")
    return "Please ensure that function call turn comes immediately after a user turn or after a function response turn.";
  if (contents[index + 1]?.parts.filter(({ functionResponse }) => functionResponse).length !== calls.length)
    return "Please ensure that the number of function response parts is equal to the number of function call parts.";
  const lastPrompt = contents.findLastIndex((it) => it.role === "user" && !it.parts.some((p) => p.functionResponse));
  if (index > lastPrompt && !calls[0]?.thoughtSignature)
    return "Function call is missing a thought_signature in functionCall parts.";
}
