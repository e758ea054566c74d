import { expect, test } from "vitest";
import { chooseFallbacks, chooseModel, modelName } from "../../src/crew/model-choice.ts";
import { DEFAULT_SETTINGS } from "../../src/settings/schema.ts";

const bundled = { name: "p", source: "bundled", providerId: "cline", modelId: "bundled" };
const own = { name: "p", source: "global", providerId: "other", modelId: "preset" };
const paying = { providerId: "cline", modelId: "parent", paid: true };

function choose({
  call = {},
  preset = bundled,
  env = {},
  models = "presets",
  parent = paying,
  providers = ["cline", "other"],
}) {
  const settings = { ...DEFAULT_SETTINGS, models, defaults: env };
  return chooseModel({
    call,
    preset,
    settings,
    parent: parent ?? undefined,
    providers: new Map(providers.map((id) => [id, { modelId: "last-used" }])),
  });
}

test.each([
  [
    "the call beats all",
    { call: { providerId: "cline", modelId: "call" }, preset: own, env: { modelId: "env" } },
    "cline/call",
  ],
  [
    "the user's preset beats the environment",
    { preset: own, env: { providerId: "cline", modelId: "env" } },
    "other/preset",
  ],
  ["the user's preset holds under `inherit`", { preset: own, models: "inherit" }, "other/preset"],
  ["a bundled model applies under a paying parent of its provider", {}, "cline/bundled"],
  ["but not under a free one", { parent: { ...paying, paid: false } }, "cline/parent"],
  ["nor under another provider", { parent: { ...paying, providerId: "other" } }, "other/parent"],
  ["nor with the environment set", { env: { modelId: "env" } }, "cline/env"],
  ["nor with `models: inherit`", { models: "inherit" }, "cline/parent"],
  [
    "a lone model in the call goes to the parent's provider",
    { call: { modelId: "call" }, parent: { ...paying, providerId: "other" } },
    "other/call",
  ],
  ["a lone provider gets its own last model, not another's", { call: { providerId: "other" } }, "other/last-used"],
  [
    "with nothing to go on, the documented default",
    { parent: null, providers: [] },
    "cline/anthropic/claude-sonnet-4.6",
  ],
  ["the default comes before a model that was merely last used", { parent: null }, "cline/anthropic/claude-sonnet-4.6"],
])("%s", (_, sources, expected) => {
  const { model, notes } = choose(sources);
  expect([modelName(model), notes]).toEqual([expected, []]);
});

test("a provider that runs its own tools is flagged, and no project or fallback can bring one in", () => {
  const providers = new Map([["other", { runsOwnTools: true }]]);
  const { notes } = chooseModel({ call: {}, preset: own, settings: DEFAULT_SETTINGS, providers });
  expect(notes).toEqual([expect.stringContaining("allowlists and approvals do not bind it")]);

  const sources = {
    call: {},
    preset: { ...own, source: "project" },
    settings: DEFAULT_SETTINGS,
    parent: paying,
    providers,
  };
  expect(chooseModel(sources)).toMatchObject({
    model: { providerId: "cline" },
    notes: [expect.stringContaining("runs its own tools")],
  });
  expect(chooseFallbacks([{ providerId: "other", modelId: "m" }], paying, sources).fallbacks).toEqual([]);
});

test("a preset's provider that is not set up gives the parent's model, and says so", () => {
  const { model, notes } = choose({ preset: own, providers: [] });
  expect([modelName(model), notes]).toEqual([
    "cline/parent",
    [expect.stringMatching(/"other".*not set up.*parent's model/)],
  ]);
});

test.each([
  [["sonnet"], "anthropic/claude-opus-4-6", "claude-sonnet-5-5", /uses anthropic\/claude-sonnet-5-5/],
  [["opus"], "anthropic/claude-opus-4-6", "claude-opus-4-6", /uses the parent's model/],
  [["haiku"], "cline/x", "anthropic/claude-haiku-5.5", /asks for the model "haiku"/],
  [["Nonesuch 9", "Claude Sonnet 4.6 (copilot)"], "openrouter/x", "anthropic/claude-sonnet-4.6", /uses openrouter/],
  [["anthropic/claude-sonnet-4-20250514"], "anthropic/x", "claude-sonnet-5-5", /uses anthropic/],
  [["GPT-5.4"], "openai-native/x", "gpt-5.4", /uses openai-native/],
  [["ollama/qwen3:8b"], "ollama/x", "qwen3:8b", /uses ollama/],
  [["sonnet"], "ollama/x", "x", /no such model is known on ollama, so it uses the parent's model/],
  [["opus"], "cline/x:free", "x:free", /could cost money/],
  [["inherit"], "anthropic/x", "x", /^$/],
])("the hint %j under %s gives %s, and says so", (modelHints, on, expected, note) => {
  const [providerId, modelId] = on.split("/");
  const { model, notes } = choose({
    preset: { name: "p", source: "project", modelHints },
    parent: { providerId, modelId },
  });
  expect([model, notes.join()]).toEqual([{ providerId, modelId: expected }, expect.stringMatching(note)]);
});

test("a hint yields to the call and to `models: inherit`", () => {
  const preset = { name: "p", source: "project", modelHints: ["opus"] };
  expect(choose({ preset, call: { modelId: "call" } }).model.modelId).toBe("call");
  expect(choose({ preset, models: "inherit" }).model.modelId).toBe("parent");
});
