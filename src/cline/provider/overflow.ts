const N = String.raw`(\d[\d,]*\d)`;

/** The wordings that name the window. */
const WITH_WINDOW = [
  // Anthropic, also on Bedrock and Vertex
  String.raw`prompt is too long: [\d,]+ tokens > ${N}`,
  String.raw`exceed context limit: [\d,]+ \+ [\d,]+ > ${N}`,
  // OpenAI, OpenRouter, DeepSeek, vLLM and xAI
  `maximum (?:context|prompt|model|input) length (?:is|of) (?:only )?${N}`,
  `tokens exceed the configured limit of ${N}`,
  // Gemini
  String.raw`input token count.{0,30}exceeds the maximum number of tokens allowed \(?${N}`,
  // Mistral
  `model with ${N} maximum context length`,
  // LM Studio and llama.cpp
  `context length of only ${N}`,
  String.raw`>= n_ctx\W{1,3}${N}`,
  String.raw`exceeds the available context size.{0,200}?n_ctx\W{1,4}${N}`,
  // Servers that put it after the thing that was exceeded
  String.raw`(?:exceeds?|exceeded|longer than) (?:the )?(?:model'?s? |available |max\w* )*(?:context (?:size|length|window)|token limit)(?: of|:)? \(?${N}`,
  `prompt token count of [\\d,]+ exceeds the limit of ${N}`,
  String.raw`current length is [\d,]+ while limit is ${N}`,
].map((pattern) => new RegExp(pattern, "i"));

const WITHOUT_WINDOW =
  /context.(?:length|size|window).(?:has been )?exceeded|(?:exceeds?|exceeded|greater than) (?:the )?(?:model'?s? |available |max\w* )*context (?:size|length|window)|(?:prompt|input) is too long|reduce the length of the messages/i;
const RATE_LIMIT = /rate.?limit|per.?min/i;

export interface Overflow {
  /** In the provider's tokens, where the error names it. */
  window?: number;
}

/** Reads a provider's error. Nothing where it does not say that the request was too long for the model. */
export function overflowIn(error: string): Overflow | undefined {
  // Some servers escape these in JSON.
  const text = error.replaceAll("\\u003e", ">").replaceAll("\\u0027", "'");
  if (RATE_LIMIT.test(text)) return undefined;
  for (const pattern of WITH_WINDOW) {
    const window = pattern.exec(text)?.[1];
    if (window) return { window: Number(window.replaceAll(",", "")) };
  }
  return WITHOUT_WINDOW.test(text) ? {} : undefined;
}
