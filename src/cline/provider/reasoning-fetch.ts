interface ChatMessage {
  tool_calls?: unknown[];
  reasoning_content?: string;
}

const NO_REASONING = "(not recorded)";

/**
 * Kimi, DeepSeek and their like refuse a history whose calls come without reasoning, as another model's do. Other
 * servers refuse the field itself, so it is added only once a server has asked for it.
 */
export function fillingReasoning(send: typeof fetch): typeof fetch {
  let isWanted = false;
  return async (input, init) => {
    if (!isWanted) {
      const response = await send(input, init);
      isWanted = response.status === 400 && (await response.clone().text()).includes("reasoning_content");
      if (!isWanted) return response;
    }
    return send(input, typeof init?.body === "string" ? { ...init, body: withReasoning(init.body) } : init);
  };
}

function withReasoning(body: string): string {
  const request = JSON.parse(body) as { messages?: ChatMessage[] };
  for (const message of request.messages ?? []) if (message.tool_calls) message.reasoning_content ||= NO_REASONING;
  return JSON.stringify(request);
}
