import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readBody } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type ModelRequest, readModelRequest } from "./model-request.ts";

export interface ScriptedReply {
  text?: string;
  calls?: { tool: string; input: unknown }[];
  delayMs?: number;
  /** Absent: 100 in and 10 out. `null`: the provider reports no usage. */
  usage?: { input: number; output: number; cost?: number } | null;
  /** An HTTP error status, sent with `text` as its message. */
  status?: number;
  headers?: Record<string, string>;
  /** After `text`, `cut` drops the connection and `stall` leaves it open. */
  fault?: "cut" | "stall";
  /** `length`: the reply ends at the model's output limit. */
  finishReason?: "length";
}

export type Script = (request: ModelRequest) => string | ScriptedReply | Promise<string | ScriptedReply>;

export interface ScriptedModel {
  /** The server's address, without a path. */
  origin: string;
  requests: ModelRequest[];
  close(): Promise<void>;
}

/** A reply that calls one tool. */
export function call(tool: string, input: unknown = {}): ScriptedReply {
  return { calls: [{ tool, input }] };
}

/** A script that gives these replies in order in each conversation, and then ends the run. */
export function replies(...steps: (string | ScriptedReply)[]): Script {
  return ({ turn, tools }) =>
    steps[turn] ??
    (tools.some(({ name }) => name === "submit_and_exit")
      ? call("submit_and_exit", { summary: "The script has ended.", verified: true })
      : "The script has ended.");
}

/** Serves `script` on loopback as streamed OpenAI chat completions. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!incoming.url?.endsWith("/chat/completions")) return sendError(response, { status: 404 });
    const hangUp = new AbortController();
    response.on("close", () => response.writableEnded || hangUp.abort());
    const request = readModelRequest(await readBody(incoming), incoming.headers, hangUp.signal);
    requests.push(request);
    const scripted = await script(request);
    const reply = typeof scripted === "string" ? { text: scripted } : scripted;
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { signal: hangUp.signal });
    if (reply.status) sendError(response, reply);
    else streamReply(response, request.model, reply);
  }

  const server = createServer((incoming, response) => {
    // A 400 is not retried, so a script that throws fails its test at once.
    answer(incoming, response).catch((error) => sendError(response, { status: 400, text: `script: ${error}` }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function sendError(response: ServerResponse, { status = 500, text, headers }: ScriptedReply): void {
  if (response.headersSent) return void response.destroy();
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ error: { message: text ?? "scripted error" } }));
}

function streamReply(response: ServerResponse, model: string, reply: ScriptedReply): void {
  const { text, calls = [], usage = { input: 100, output: 10 }, fault } = reply;
  const id = randomUUID();
  const send = (fields: object) =>
    response.write(
      `data: ${JSON.stringify({ id, object: "chat.completion.chunk", created: 0, model, ...fields })}\n\n`,
    );
  const sendDelta = (delta: object) => send({ choices: [{ index: 0, delta }] });

  response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
  sendDelta({ role: "assistant", content: text ?? "" });
  if (fault === "cut") setTimeout(() => response.destroy(), 20);
  if (fault) return;
  for (const [index, { tool, input }] of calls.entries()) {
    const request = { name: tool, arguments: JSON.stringify(input) };
    sendDelta({ tool_calls: [{ index, id: `call_${id.slice(0, 8)}_${index}`, type: "function", function: request }] });
  }
  send({
    choices: [{ index: 0, delta: {}, finish_reason: reply.finishReason ?? (calls.length > 0 ? "tool_calls" : "stop") }],
    ...(usage && { usage: { prompt_tokens: usage.input, completion_tokens: usage.output, cost: usage.cost } }),
  });
  response.end("data: [DONE]\n\n");
}
