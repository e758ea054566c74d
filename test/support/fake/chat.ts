// The fakes keep a history in the form in which Cline saves one, and ask the scripted model in chat completions.
import { randomUUID } from "node:crypto";
import { lineSplitter } from "../../../src/cline/provider/stream-events.ts";

export const message = (role, content) => ({ id: randomUUID(), role, content });
export const said = (text) => message("user", [{ type: "text", text }]);
export const resultOf = ({ id, name }, output) =>
  message("user", [
    {
      type: "tool_result",
      tool_use_id: id,
      name,
      content: typeof output === "string" ? output : JSON.stringify(output),
    },
  ]);

function onTheWire({ role, content }) {
  const blocks = (wanted) => content.filter(({ type }) => type === wanted);
  const results = blocks("tool_result");
  if (results.length > 0)
    return results.map((it) => ({ role: "tool", tool_call_id: it.tool_use_id, content: it.content }));
  const calls = blocks("tool_use").map(({ id, name, input }) => ({
    id,
    function: { name, arguments: JSON.stringify(input) },
  }));
  return { role, content: blocks("text"), ...(calls.length > 0 && { tool_calls: calls }) };
}

/** Makes one request. Rejects where no whole reply comes. */
export async function ask(origin, request, { send = fetch, apiKey = "key", signal, onText = (_text) => {} } = {}) {
  const { model, effort, system, messages, tools } = request;
  const body = {
    model,
    reasoning_effort: effort,
    messages: [{ role: "system", content: system }, ...messages.flatMap(onTheWire)],
    tools: tools.map(({ name, description, inputSchema }) => ({
      type: "function",
      function: { name, description, parameters: inputSchema },
    })),
  };
  const response = await send(`${origin}/v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${apiKey}` },
    body: JSON.stringify(body),
    signal,
  });
  if (!response.ok) throw new Error(`HTTP ${response.status}: ${(await response.json()).error.message}`);

  const reply = { text: "", calls: [], stopReason: undefined, metrics: undefined };
  const linesIn = lineSplitter();
  for await (const chunk of response.body) {
    for (const line of linesIn(chunk).filter((line) => line.startsWith("data: {"))) {
      const { choices, usage, error } = JSON.parse(line.slice("data: ".length));
      if (error) throw new Error(error.message);
      const [{ delta, finish_reason }] = choices;
      if (delta.content) onText(delta.content);
      reply.text += delta.content ?? "";
      for (const { id, function: called } of delta.tool_calls ?? [])
        reply.calls.push({ type: "tool_use", id, name: called.name, input: JSON.parse(called.arguments) });
      reply.stopReason = finish_reason;
      reply.metrics = usage && {
        inputTokens: usage.prompt_tokens,
        outputTokens: usage.completion_tokens,
        cacheReadTokens: usage.prompt_tokens_details.cached_tokens,
        cacheWriteTokens: usage.prompt_tokens_details.cache_write_tokens,
        cost: usage.cost,
      };
    }
  }
  if (!reply.stopReason) throw new Error("The reply ended without a stop reason.");
  return { ...reply, content: [...(reply.text ? [{ type: "text", text: reply.text }] : []), ...reply.calls] };
}
