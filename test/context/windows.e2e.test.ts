import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { isFolded, reading, wasCompacted } from "../support/long-conversation.ts";
import { createWorld } from "../support/world.ts";

let world, host;
beforeAll(async () => {
  world = await createWorld();
  world.useProviders({ "openai-compatible": undefined, ollama: undefined, lmstudio: undefined });
  world.settings({ models: "inherit" });
  host = await startHost(world);
});
afterAll(() => world.close());

const tokensOf = ({ body }) => JSON.stringify(body).length / 3;
/** The steps, for a server that refuses a request past its window. */
const refusingPast = (window, text, steps) => (request) =>
  tokensOf(request) > window ? { status: 400, text } : (steps.shift() ?? "Done.");

test("on Ollama no request of a child or the parent passes num_ctx, however large one result is", async () => {
  const steps = reading(world, 12);
  const all = call("read_files", { files: steps.flatMap(({ calls }) => calls[0].input.files) });
  const parent = await host.session({ config: { providerId: "ollama" } });
  const child = world.role(...steps.slice(0, 9), all, "Done.");
  expect(await parent.run({ task: child.task })).toMatchObject({ status: "completed" });
  for (const { calls } of [...steps.slice(0, 8), all]) await parent.calls(calls);

  for (const requests of [child.requests, parent.requests()]) {
    for (const request of requests) expect(tokensOf(request)).toBeLessThan(request.body.options.num_ctx);
    expect(requests.at(-1).results.at(-1).text).toMatch(/chapter 11, line 0.*recall_output id \w+/s);
  }
  expect(await parent.command("/crew context")).toContain("32.8k tokens, the window of ollama/scripted");
});

test("a refusal teaches the window: the child folds and goes on, and the next is never refused", async () => {
  const parent = await host.session();
  const wordings = {
    named: "This model's maximum context length is 24000 tokens. However, you requested 25000 tokens.",
    unnamed: "Your input exceeds the context window of this model.",
  };
  for (const [modelId, text] of Object.entries(wordings)) {
    const refusals = [];
    for (let round = 0; round < 2; round++) {
      const child = world.role(refusingPast(24_000, text, reading(world, 8)));
      expect(await parent.run({ task: child.task, modelId })).toMatchObject({ status: "completed" });
      expect(isFolded(child.requests.at(-1))).toBe(true);
      expect(child.requests.some(wasCompacted)).toBe(false);
      refusals.push(child.requests.filter((request) => tokensOf(request) > 24_000).length);
    }
    expect(refusals).toEqual([1, 0]);
  }
});

test("a request that no folding can fit fails with the provider's words", async () => {
  const child = world.role({ status: 400, text: "Cannot truncate prompt with n_keep (4200) >= n_ctx (2048)" });
  const parent = await host.session();
  const result = await parent.run({ task: child.task, providerId: "lmstudio", modelId: "tiny" });
  expect(result.status).toBe("failed");
  expect(JSON.stringify(result)).toContain("n_ctx (2048)");
  expect(child.requests).toHaveLength(2);
});

test("the parent learns from its own refusal", async () => {
  const exit = call("submit_and_exit", { summary: "All of it was read.", verified: true });
  const text = "prompt is too long: 33000 tokens > 30000 maximum";
  const parent = world.role(refusingPast(30_000, text, [...reading(world, 14), exit]));
  const { code, output } = await world.cline(["-m", "small", parent.task]);
  expect(code, output).toBe(0);
  expect(parent.requests.filter((request) => tokensOf(request) > 30_000)).toHaveLength(1);
  expect(isFolded(parent.requests.at(-1))).toBe(true);
});

test("children take turns at a local server, and the wait is not their time", async () => {
  const parent = await host.session();
  const spans = [];
  const child = world.role(({ receivedAt }) => {
    spans.push(receivedAt);
    return { text: "Done.", delayMs: 600 };
  });
  const starts = (length, input) =>
    Array.from({ length }, (_, at) => ({
      tool: "start_subagent",
      input: { ...input, providerId: "ollama", label: `c${at}` },
    }));
  for (const { sessionId } of await parent.calls(starts(7, { task: child.task, timeoutSeconds: 3 })))
    expect(await parent.wait(sessionId)).toMatchObject({ status: "completed" });
  for (const [index, at] of spans.slice(1).entries()) expect(at - spans[index]).toBeGreaterThan(590);

  world.settings({ providerConcurrency: { ollama: 2 } });
  const { promise: bothBegan, resolve } = Promise.withResolvers();
  const pair = world.role(() => (pair.requests.length === 2 ? resolve("Done.") : undefined) ?? bothBegan);
  for (const { sessionId } of await parent.calls(starts(2, { task: pair.task })))
    expect(await parent.wait(sessionId)).toMatchObject({ status: "completed" });
});
