import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { ModelWindows } from "../../src/cline/files/model-window.ts";
import { cacheOf } from "../../src/cline/provider/model-cache.ts";
import { overflowIn } from "../../src/cline/provider/overflow.ts";
import { ChildContext } from "../../src/cline/runner/child-context.ts";
import { foldStatusOf } from "../../src/context/status.ts";
import { folderWith } from "../support/folder.ts";
import { noise, user } from "./history.ts";

test.each([
  ["prompt is too long: 213462 tokens > 200000 maximum", 200_000],
  ['{"message":"prompt is too long: 213462 tokens \\u003e 200000 maximum"}', 200_000],
  ["input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000, decrease", 200_000],
  ["This model's maximum context length is 8192 tokens. However, your messages resulted in 8545 tokens.", 8192],
  ["This endpoint's maximum context length is 131,072 tokens. However, you requested about 140,000", 131_072],
  ["Input tokens exceed the configured limit of 272000 tokens.", 272_000],
  ["The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).", 1_048_575],
  ["The input token count exceeds the maximum number of tokens allowed 131072.", 131_072],
  ["This model's maximum prompt length is 131072 but the request contains 537812 tokens.", 131_072],
  ["Prompt contains 40000 tokens, too large for model with 32768 maximum context length", 32_768],
  ["However, the model is loaded with context length of only 7866 tokens, which is not enough.", 7866],
  ["is greater than the context length (n_keep: 10247 >= n_ctx: 4096). Try to load", 4096],
  ['the request exceeds the available context size, try increasing it","n_prompt_tokens":9000,"n_ctx":8192}', 8192],
  ["request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it", 8192],
  ["Your request exceeded model token limit: 262144", 262_144],
  ["The input (9000 tokens) is longer than the model's context length (8192 tokens).", 8192],
  ["Your input exceeds the context window of this model.", undefined],
  ["Please reduce the length of the messages or completion.", undefined],
  ["Input is too long for requested model.", undefined],
  ["the input length exceeds the context length", undefined],
  ["Context size has been exceeded.", undefined],
  ['{"code":"context_length_exceeded"}', undefined],
])("%s is an overflow", (error, window) => {
  expect(overflowIn(error)).toEqual({ window });
});

test.each([
  "Request too large for gpt-4o on tokens per min (TPM): Limit 30000. Reduce the length of the messages.",
  "max_tokens: 99000 > 64000, which is the maximum allowed number of output tokens",
  "Too many tokens, please wait before trying again.",
])("%s is not", (error) => {
  expect(overflowIn(error)).toBeUndefined();
});

function setUp() {
  const { at } = folderWith();
  const file = at("providers.json");
  const set = (providerId, settings) =>
    writeFileSync(file, JSON.stringify({ providers: { [providerId]: { settings } } }));
  return { file, set, open: () => new ModelWindows(file, at("learned.json")) };
}

test("a learned window holds in other processes, until the user sets another", async () => {
  const { set, open } = setUp();
  const model = { providerId: "ollama", modelId: "m" };
  await open().learn(model, 16_000);
  expect(await open().of(model)).toBe(16_000);
  expect(await open().of({ ...model, modelId: "other" })).toBe(32_768);
  set("ollama", { contextWindow: 65_536 });
  expect(await open().of(model)).toBe(65_536);
});

test("LM Studio is asked what window it loaded the model with", async () => {
  const data = [{ id: "m", max_context_length: 131_072, loaded_context_length: 16_384 }, { id: "idle" }];
  const server = createServer(({ url }, response) =>
    response.end(url === "/api/v0/models" && JSON.stringify({ data })),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { set, open } = setUp();
  set("lmstudio", { baseUrl: `http://127.0.0.1:${server.address().port}/v1` });
  expect(await open().of({ providerId: "lmstudio", modelId: "m" }, 131_072)).toBe(16_384);
  expect(await open().of({ providerId: "lmstudio", modelId: "idle" })).toBeUndefined();
});

test.each([
  ['data: {"error":{"message":"maximum context length is 9000 tokens"}}\n\n', 9000],
  ['event: error\ndata: {"type":"error","message":"maximum context length is 9000 tokens"}\n\n', 9000],
  ['data: {"delta":"\\"error\\": maximum context length is 9000 tokens","error":null}\n\n', undefined],
])("in a stream, only an error teaches the window: %j", async (stream, window) => {
  const { file, open } = setUp();
  const model = { providerId: "p", modelId: "m" };
  const context = new ChildContext({ model, context: {}, backend: "local" }, open(), {}, file);
  await context.refresh();
  const response = await context.watch(async () => new Response(stream))("", { body: "{}" });
  expect(await response.text()).toBe(stream);
  await new Promise(setImmediate);
  expect([await open().of(model), context.overflowed.aborted]).toEqual([window, window !== undefined]);
});

test("what is not cached is folded sooner, and folding it saves more", () => {
  const history = [user("Work."), ...noise(120)];
  const claude = { providerId: "anthropic", modelId: "claude-sonnet-4-5" };
  const prices = { input: 3, cacheRead: 0.3, cacheWrite: 3.75 };
  const under = (cache) => foldStatusOf(history, { foldBy: 150_000, keepRecent: 20_000, cache });
  const child = under(cacheOf(claude, prices, true));
  for (const cache of [cacheOf(claude, prices, false), cacheOf(claude, { input: 3 }, true)]) {
    expect(under(cache).cuts).toBeGreaterThan(child.cuts);
    expect(under(cache).saving).toBeGreaterThan(child.saving + 0.1);
  }
  expect(under(cacheOf({ ...claude, providerId: "cline" }, prices, false))).toEqual(child);
});
