import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { call } from "../../../src/testing/index.ts";
import { startHost } from "../../support/host.ts";
import { createWorld, toolNames, until } from "../../support/world.ts";

const MODELS = {
  chat: { providerId: "openai-compatible", modelId: "scripted" },
  anthropic: { providerId: "anthropic", modelId: "claude-sonnet-4-5" },
  responses: { providerId: "openai-native", modelId: "gpt-5.4" },
  gemini: { providerId: "gemini", modelId: "gemini-3.1-pro-preview" },
  ollama: { providerId: "ollama", modelId: "scripted" },
};
const KIMI = { providerId: "openai-compatible", modelId: "kimi-thinking" };
const FORMATS = Object.keys(MODELS);

let world;
let host;
let parent;
beforeAll(async () => {
  world = await createWorld({ strict: true });
  world.useProviders(Object.fromEntries(Object.values(MODELS).map((it) => [it.providerId, it.modelId])));
  host = await startHost(world);
  parent = await host.session();
});
afterAll(() => world.close());

/** Starts the children at once, each as `[replies, options]`, and gives their results with their requests. */
async function runAll(children, by = parent) {
  const roles = children.map(([steps]) => world.role(...steps));
  const started = await by.calls(
    children.map(([, options], at) => ({
      tool: "start_subagent",
      input: { task: roles[at].task, notifyParent: false, ...options },
    })),
  );
  const results = [];
  for (const [at, { sessionId }] of started.entries())
    results.push({ ...(await by.wait(sessionId)), requests: roles[at].requests });
  return results;
}
const savedHistory = ({ sessionId }) =>
  JSON.stringify(world.query("SELECT * FROM messages WHERE run_id = ?", sessionId));

test("a reply that the provider ended for a cause fails with it, and its calls do not run", async () => {
  const cases = [
    ["anthropic", "refusal"],
    ["anthropic", "model_context_window_exceeded"],
    ["chat", "content_filter"],
    ["chat", "insufficient_system_resource"],
    ["responses", "content_filter"],
    ["gemini", "SAFETY"],
    ["gemini", "RECITATION"],
    ["gemini", "MALFORMED_FUNCTION_CALL"],
    ["gemini", "OTHER"],
    ["ollama", "unload"],
  ];
  const results = await runAll(
    cases.map(([format, finishReason], at) => [
      [{ text: "Here is", finishReason, ...(at % 2 === 0 && call("list_skills")) }, "Finished."],
      MODELS[format],
    ]),
  );
  expect(results).toMatchObject(
    cases.map(([, reason]) => ({ status: "failed", error: expect.stringContaining(reason), requests: { length: 1 } })),
  );
});

test("a pause is continued, a cut at the output limit is asked for again, and any natural end completes", async () => {
  const results = await runAll([
    [[{ text: "One.", finishReason: "pause_turn" }, "Two."], MODELS.anthropic],
    [[{ text: "Whole.", finishReason: "stop_sequence" }, "More."], MODELS.anthropic],
    [[{ text: "Whole.", finishReason: "eos" }, "More."], MODELS.chat],
    ...FORMATS.map((format) => [[{ text: "Who", finishReason: "length" }, "Whole."], MODELS[format]]),
  ]);
  expect(results.map(({ status, text }) => `${status}: ${text}`)).toEqual([
    "completed: One.\n\nTwo.",
    ...Array(2 + FORMATS.length).fill("completed: Whole."),
  ]);
});

describe("a reply that breaks off", () => {
  beforeAll(() => {
    world.settings({ stallTimeoutSeconds: 2 });
    return () => world.settings({});
  });

  test("is asked for again on every format, and leaves no fragment", async () => {
    const cases = FORMATS.flatMap((format) => ["cut", "end", "error", "ping"].map((fault) => ({ format, fault })));
    const results = await runAll(
      cases.map(({ format, fault }) => [[{ text: "FRAGMENT", fault }, "Whole."], MODELS[format]]),
    );
    for (const [at, result] of results.entries()) {
      const name = JSON.stringify(cases[at]);
      expect.soft(result, name).toMatchObject({ status: "completed", text: "Whole." });
      expect.soft(savedHistory(result), name).toContain("Whole.");
      expect.soft(savedHistory(result) + JSON.stringify(result.requests.at(-1).body), name).not.toContain("FRAGMENT");
    }
  });

  test("or never begins is retried too, and one that always does fails with the cause", async () => {
    const [late, silent] = await runAll([
      [[{ text: "Late.", delayMs: 60_000 }, "Whole."], MODELS.anthropic],
      [[{ text: "FRAGMENT", fault: "end" }], MODELS.responses],
    ]);
    expect(late).toMatchObject({ status: "completed", text: "Whole." });
    expect(silent).toMatchObject({ status: "failed", error: expect.stringContaining("broke off") });
    expect(silent.text ?? "").not.toContain("FRAGMENT");
  });
});

test("a fallback takes over a history that any other provider made", async () => {
  const all = [KIMI, MODELS.anthropic, MODELS.responses, MODELS.gemini];
  const step = (query) => (request) => ({
    thinking: "Hm.",
    text: "\n",
    calls: [{ tool: "list_skills", input: { query }, ...(request.model === KIMI.modelId && { id: "functions.x:0" }) }],
  });
  const pairs = all.flatMap((from) => all.filter((to) => to !== from).map((to) => [from, to]));
  const results = await runAll(
    pairs.map(([from, to]) => [
      [step("a"), step("a"), { status: 404, text: "No such model." }, "Taken over."],
      { ...from, fallbackModels: [to] },
    ]),
  );
  for (const [at, { requests, ...result }] of results.entries()) {
    const name = JSON.stringify(pairs[at]);
    expect.soft(result, name).toMatchObject({ status: "completed", text: "Taken over." });
    expect.soft(requests.at(-1), name).toMatchObject({ model: pairs[at][1].modelId, results: { length: 2 } });
  }
  // Only Kimi's first refusal is expected: that is how a server asks for the placeholder.
  expect(world.model.requests.filter(({ refusal }) => refusal && !refusal.includes("reasoning_content"))).toEqual([]);
});

test("a fork hands the parent's reasoning back to its own model, and to no other", async () => {
  const thinker = await host.session({ config: KIMI });
  await thinker.call("list_skills");
  const forks = [KIMI, MODELS.chat, MODELS.anthropic].map((model) => [["Forked."], { context: "fork", ...model }]);
  const results = await runAll(forks, thinker);
  expect(results.map(({ status }) => status)).toEqual(["completed", "completed", "completed"]);
  expect(results.map(({ requests }) => JSON.stringify(requests[0].body).includes("A thought."))).toEqual([
    true,
    false,
    false,
  ]);
});

test("allowlists and denied lists cover the provider's own tools", async () => {
  const presets = {
    all: {},
    none: { tools: [] },
    searcher: { tools: ["web_search"] },
    offline: { disallowedTools: "WebSearch" },
    wordy: { disallowedTools: "image_*" },
  };
  for (const [name, fields] of Object.entries(presets)) world.preset(name, { description: name, ...fields });
  const offered = async (model) =>
    (await runAll(Object.keys(presets).map((preset) => [["Done."], { preset, ...model }]))).map(({ requests }) =>
      toolNames(requests[0])
        .filter((name) => /^(web_search|google_?search|image_generation)/i.test(name))
        .join(),
    );
  expect(await offered(MODELS.anthropic)).toEqual(["web_search", "", "web_search", "", "web_search"]);
  expect(await offered(MODELS.responses)).toEqual([
    "web_search,image_generation",
    "",
    "web_search",
    "image_generation",
    "web_search",
  ]);
});

test("a report beside the last call reaches the parent, whatever the sign-off", async () => {
  const report = "The parser drops the last row of a file that has no final newline. ".repeat(4).trim();
  const endings = ["My report is above.", "Siehe oben.", ""];
  const results = await runAll(
    endings.map((ending) => [[{ text: report, ...call("list_skills") }, ending], MODELS.anthropic]),
  );
  expect(results).toMatchObject(endings.map((it) => ({ status: "completed", text: `${report}\n\n${it}`.trim() })));
});

test("so does one after which the child heard from its own subagent", async () => {
  const report = "The cache is never emptied, so it grows with every request. ".repeat(4).trim();
  world.preset("boss", { subagents: true });
  const helper = world.role(() =>
    until(() => lead.requests.length > 1).then(() => ({ text: "Helped.", delayMs: 300 })),
  );
  const lead = world.role(call("start_subagent", { task: helper.task }), report, "My report is above.");
  const { text } = await parent.run({ task: lead.task, preset: "boss", notifyParent: false });
  expect(text).toBe(`${report}\n\nMy report is above.`);
});
