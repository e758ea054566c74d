import * as sdk from "@cline/core";
import { expect, test } from "vitest";
import { modelsInCatalog } from "../../src/cline/runner/sdk-catalog.ts";
import { chooseFallbacks, chooseModel, modelName } from "../../src/crew/models/choice.ts";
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
  load = (id) => modelsInCatalog(sdk, id),
}) {
  const settings = { ...DEFAULT_SETTINGS, models, defaults: env };
  return chooseModel({
    call,
    preset,
    settings,
    models: { load },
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
])("%s", async (_, sources, expected) => {
  const { model, notes } = await choose({ ...sources, load: () => expect.unreachable("No alias needs the catalog.") });
  expect([modelName(model), notes]).toEqual([expected, []]);
});

test("a provider that runs its own tools is flagged, and no project or fallback can bring one in", async () => {
  const providers = new Map([["other", { runsOwnTools: true }]]);
  const { notes } = await chooseModel({ call: {}, preset: own, settings: DEFAULT_SETTINGS, providers });
  expect(notes).toEqual([expect.stringContaining("allowlists and approvals do not bind it")]);

  const sources = {
    call: {},
    preset: { ...own, source: "project" },
    settings: DEFAULT_SETTINGS,
    parent: paying,
    providers,
  };
  expect(await chooseModel(sources)).toMatchObject({
    model: { providerId: "cline" },
    notes: [expect.stringContaining("runs its own tools")],
  });
  expect(chooseFallbacks([{ providerId: "other", modelId: "m" }], paying, sources).fallbacks).toEqual([]);
});

test("a preset's provider that is not set up gives the parent's model, and says so", async () => {
  const { model, notes } = await choose({ preset: own, providers: [] });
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
  [["fable"], "anthropic/x", "claude-fable-5-2", /uses anthropic/],
  [["sonnet"], "github-copilot/x", "claude-sonnet-5.5", /uses github-copilot/],
  [["sonnet"], "claude-code/opus", "sonnet", /uses claude-code/],
  [["haiku"], "vertex/claude-opus-4-6@default", "claude-haiku-5-5@default", /uses vertex/],
  [["haiku"], "bedrock/eu.anthropic.claude-opus-5", "eu.anthropic.claude-haiku-5-5", /uses bedrock/],
  [["haiku"], "bedrock/anthropic.claude-opus-5", "anthropic.claude-haiku-5-5", /uses bedrock/],
  [["sonnet"], "bedrock/jp.anthropic.claude-opus-5-5", "jp.anthropic.claude-sonnet-4-6", /uses bedrock/],
  [["Claude Opus 4.6"], "bedrock/us.amazon.nova-pro-v1:0", "us.anthropic.claude-opus-4-6-v1", /uses bedrock/],
  [["bedrock/us.anthropic.claude-haiku-3"], "bedrock/eu.amazon.x", "eu.anthropic.claude-haiku-5-5", /uses bedrock/],
  [["opus"], "bedrock/us-gov.anthropic.claude-sonnet-5", "us-gov.anthropic.claude-sonnet-5", /no such model/],
  [["inherit"], "anthropic/x", "x", /^$/],
])("the hint %j under %s gives %s, and says so", async (modelHints, on, expected, note) => {
  const [providerId, modelId] = on.split("/");
  const { model, notes } = await choose({
    preset: { name: "p", source: "project", modelHints },
    parent: { providerId, modelId },
  });
  expect([model, notes.join()]).toEqual([{ providerId, modelId: expected }, expect.stringMatching(note)]);
});

test("a hint yields to the call and to `models: inherit`", async () => {
  const preset = { name: "p", source: "project", modelHints: ["opus"] };
  expect((await choose({ preset, call: { modelId: "call" } })).model.modelId).toBe("call");
  expect((await choose({ preset, models: "inherit" })).model.modelId).toBe("parent");
});

test("an alias passes over a family's variants, and says when there is no catalog", async () => {
  const preset = { name: "p", source: "project", modelHints: ["opus"] };
  const models = ["a/claude-opus-9-fast", "a/claude-opus-9:thinking", "a/claude-opus-9"].map((id) => ({ id }));
  expect((await choose({ preset, load: async () => ({ models }) })).model.modelId).toBe("a/claude-opus-9");
  expect(await choose({ preset, load: async () => undefined })).toMatchObject({
    model: { modelId: "parent" },
    notes: [expect.stringContaining("catalog did not load")],
  });
});

test("the SDK's catalog gives windows, prices and subscriptions", async () => {
  const [paid, flat, unknown] = await Promise.all(
    ["anthropic", "openai-codex", "nonesuch"].map((id) => modelsInCatalog(sdk, id)),
  );
  expect([paid.isSubscription, flat.isSubscription, unknown]).toEqual([
    false,
    true,
    { isSubscription: false, models: [] },
  ]);
  expect(paid.models.find(({ id }) => id === "claude-haiku-4-5")).toMatchObject({
    window: 200_000,
    prices: { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 },
  });
});
