import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inCheckout } from "../scripts/processes.ts";
import { USUAL_CACHE } from "../src/context/cache.ts";
import { fold } from "../src/context/fold.ts";
import { foldPolicyFor } from "../src/context/limits.ts";
import { blocksOf, type Message } from "../src/context/messages.ts";
import { madeUpConversation } from "./conversation.ts";
import type { Comparison } from "./stage.ts";

const WINDOW = "120000";

export interface ReplayOptions {
  /** A folder of conversations, each a JSON list of Cline's messages. Absent: a made-up one. */
  transcripts?: string;
  window?: string;
}

type Sdk = typeof import("@cline/core") & { Shortener: new () => { buildForApi: Builder } };
type Builder = (history: Message[]) => Message[];

/** Sends recorded conversations again, request by request, with Cline's `basic` compaction alone and behind ours. */
export async function replay(_rounds: number, { transcripts, window = WINDOW }: ReplayOptions): Promise<Comparison[]> {
  const conversations: Message[][] = transcripts
    ? readdirSync(transcripts)
        .filter((file) => file.endsWith(".json"))
        .map((file) => JSON.parse(readFileSync(join(transcripts, file), "utf8")))
    : [madeUpConversation(400_000)];
  const limits = foldPolicyFor({}, undefined, Number(window));
  const sdk = await loadSdk();
  const basic = await totals(sdk, conversations, Number(window), (history) => history);
  const ours = await totals(sdk, conversations, Number(window), (history) => fold(history, limits));
  const row = (work: string, key: keyof typeof ours, unit: string): Comparison => ({
    work,
    measured: ours[key],
    against: "basic",
    baseline: basic[key],
    unit,
  });
  return [
    {
      ...row("Input, at the prices of a prompt cache", "cost", "thousand tokens"),
      target: transcripts && window === WINDOW ? 0.85 : undefined,
    },
    row("Edits of text that was not in the request", "blind", "edits"),
    row("Requests without the latest result", "unread", "requests"),
    row("Compactions by Cline", "compactions", "times"),
  ];
}

async function totals(sdk: Sdk, conversations: Message[][], maxInputTokens: number, build: Builder) {
  const sum = { cost: 0, blind: 0, unread: 0, compactions: 0 };
  for (const conversation of conversations) {
    const all = conversation.map((message, index) => ({ ...message, id: `message-${index}`, ts: index }));
    const shortener = new sdk.Shortener();
    const toSend = (history: unknown) => shortener.buildForApi(build(history as Message[]));
    let state: never | undefined;
    const compact = sdk.createCompactionStateAwarePrepareTurn({
      compact: sdk.createContextCompactionPrepareTurn({
        providerId: "replay",
        modelId: "replay",
        compaction: { enabled: true, strategy: "basic" },
      }),
      getState: () => state,
      saveState(next) {
        state = next as never;
        sum.compactions++;
      },
      prepareApiMessages: async (history) => toSend(history) as never,
    });
    let last = "";
    for (const [index, reply] of all.entries()) {
      if (reply.role !== "assistant" || index === 0) continue;
      const messages = all.slice(0, index);
      const compacted = await compact({
        ...{ agentId: "replay", conversationId: "replay", iteration: index, systemPrompt: "", tools: [] },
        ...{ messages, apiMessages: toSend(messages), abortSignal: new AbortController().signal },
        model: { id: "replay", provider: "replay", info: { id: "replay", maxInputTokens, maxTokens: 8192 } },
      } as never);
      const sent = toSend(compacted?.messages ?? messages);
      const request = JSON.stringify(sent.map(({ role, content }) => ({ role, content })));
      const cached = commonLength(last, request);
      last = request;
      sum.cost += (cached * USUAL_CACHE.cached + (request.length - cached) * USUAL_CACHE.written) / 4 / 1000;
      sum.blind += blocksOf(reply).filter(({ input }) => isBlind(input, request)).length;
      const results = blocksOf(messages.at(-1) as Message).filter(({ type }) => type === "tool_result");
      if (results.some(({ tool_use_id }) => !request.includes(`"tool_use_id":"${tool_use_id}"`))) sum.unread++;
    }
  }
  return sum;
}

/** Cline shortens long and outdated results with a class that it does not export, so a copy of its SDK is made to. */
async function loadSdk(): Promise<Sdk> {
  const source = readFileSync(inCheckout("node_modules/@cline/core/dist/index.js"), "utf8");
  const name = /\.messageBuilder=new ([\w$]+)/.exec(source)?.[1];
  if (!name) throw new Error("Cline's SDK no longer has the message builder that the replay needs.");
  const copy = inCheckout("dist/replay-sdk.mjs");
  writeFileSync(copy, `${source}\nexport { ${name} as Shortener };`);
  return import(pathToFileURL(copy).href).finally(() => rmSync(copy));
}

function commonLength(a: string, b: string): number {
  let length = b.startsWith(a.slice(0, -1)) ? Math.max(0, a.length - 1) : 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Judged by the longest line of the replaced text, where that is long enough not to occur by chance. */
function isBlind(input: unknown, request: string): boolean {
  const lines = ((input as { old_text?: string } | undefined)?.old_text ?? "").split("\n").map((line) => line.trim());
  const longest = lines.reduce((best, line) => (line.length > best.length ? line : best));
  const once = JSON.stringify(longest).slice(1, -1);
  return longest.length >= 20 && !request.includes(once) && !request.includes(JSON.stringify(once).slice(1, -1));
}
