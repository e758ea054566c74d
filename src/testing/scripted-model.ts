import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json as readJson } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { anthropic } from "./formats/anthropic.ts";
import { chat } from "./formats/chat.ts";
import type { Format } from "./formats/format.ts";
import { gemini } from "./formats/gemini.ts";
import { ollama } from "./formats/ollama.ts";
import { responses } from "./formats/responses.ts";
import { type ModelRequest, readModelRequest } from "./model-request.ts";
import { PromptCache } from "./prompt-cache.ts";
import type { ScriptedReply } from "./reply.ts";

const FORMATS: Format[] = [chat, anthropic, responses, gemini, ollama];
const PING_MS = 50;

export interface ScriptedModelOptions {
  /** Refuse what the real service refuses. Absent: on every format but chat completions, whose servers differ. */
  strict?: boolean;
  /** Count each request's tokens through a simulated prompt cache, and report those as its usage. */
  promptCache?: boolean;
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

/** Serves `script` on loopback, in the format that each request's path asks for. */
export async function startScriptedModel(script: Script, options: ScriptedModelOptions = {}): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const cache = options.promptCache ? new PromptCache() : undefined;

  async function answer(format: Format, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const hangUp = new AbortController();
    response.on("close", () => response.writableEnded || hangUp.abort());
    const request = readModelRequest(format, await readJson(incoming), incoming, hangUp.signal);
    requests.push(request);
    if (options.strict ?? format !== chat) request.refusal = format.refusal(request.body);
    if (request.refusal) return sendError(response, format, { status: 400, text: request.refusal });
    const cached = cache?.look(request.model, format.prompt(request.body));
    request.tokens = cached?.tokens;
    const scripted = await script(request);
    const reply = typeof scripted === "string" ? { text: scripted } : scripted;
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { signal: hangUp.signal });
    if (reply.status) return sendError(response, format, reply);
    cached?.store();
    streamReply(response, format, request, reply);
  }

  const server = createServer((incoming, response) => {
    const format = FORMATS.find(({ path }) => path.test(incoming.url?.split("?")[0] ?? ""));
    if (!format) return sendError(response, chat, { status: 404 });
    // A 400 is not retried, so a script that throws fails its test at once.
    answer(format, incoming, response).catch((error) =>
      sendError(response, format, { status: 400, text: `script: ${error}` }),
    );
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

function sendError(response: ServerResponse, format: Format, reply: ScriptedReply): void {
  if (response.headersSent) return void response.destroy();
  const { status = 500, text: message = "scripted error", errorCode, retryAfterSeconds, headers } = reply;
  if (retryAfterSeconds !== undefined && format !== gemini) response.setHeader("retry-after", retryAfterSeconds);
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(format.error({ status, message, errorCode, retryAfterSeconds })));
}

function streamReply(response: ServerResponse, format: Format, request: ModelRequest, reply: ScriptedReply): void {
  const { calls = [], usage: counted = { input: 100, output: 10, ...request.tokens }, fault } = reply;
  const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, reasoning: 0, ...counted };
  const { opening, closing } = format.stream({ ...reply, calls, usage, reportsUsage: counted !== null }, request.body);

  response.writeHead(200, { "content-type": format.contentType, ...reply.headers });
  for (const event of fault ? opening : [...opening, ...closing]) response.write(event);
  if (!fault || fault === "end") response.end();
  if (fault === "error") response.end(format.overload);
  if (fault === "cut") setTimeout(() => response.destroy(), 20);
  if (fault === "ping" && !request.signal.aborted) {
    const pings = setInterval(() => response.write(format.ping), PING_MS);
    response.on("close", () => clearInterval(pings));
  }
}
