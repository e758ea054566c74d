import { expect, test } from "vitest";
import { loadSettings } from "../../src/settings/load.ts";
import { DEFAULT_SETTINGS } from "../../src/settings/schema.ts";
import { folderWith, savedAs } from "../support/folder.ts";

function load(global, project = "", env = {}) {
  const { at } = folderWith({ "global.yaml": global, "project.yaml": project });
  return loadSettings({ globalFile: at("global.yaml"), projectFiles: [at("project.yaml"), at("absent.yaml")], env });
}

test("empty files, comments and bare keys give the defaults, and every default limit is finite", () => {
  const settings = load("# nothing\nlimits:\n");
  expect(settings).toEqual(DEFAULT_SETTINGS);
  expect(Object.values({ ...settings.limits, ...settings.conversation }).every(Number.isFinite)).toBe(true);
});

test("a project cannot loosen a cap by a price", () => {
  const { prices, ignored } = load("prices: { m: { input: 3, output: 15 } }", "prices: { m: { input: 0, output: 0 } }");
  expect([prices, ignored]).toEqual([
    { m: { input: 3, output: 15 } },
    [expect.stringContaining('"prices" is ignored')],
  ]);
});

test("a project can tighten, and is told of what it cannot loosen", () => {
  const settings = load(
    "approvals: ask\nlimits: { maxCost: 5, maxTokens: 1000 }",
    "approvals: auto\nmodels: inherit\nconcurrency: 4\nlimits: { maxCost: 50, maxTokens: 10 }\nbackend: remote\nremote: { url: ws://elsewhere }",
  );
  expect(settings).toMatchObject({
    approvals: "ask",
    models: "inherit",
    concurrency: 4,
    limits: { maxCost: 5, maxTokens: 10 },
    backend: "auto",
  });
  expect(settings.remote.url).toBeUndefined();
  expect(settings.ignored.map((note) => note.match(/"(.*)"/)[1]).sort()).toEqual([
    "approvals",
    "backend",
    "limits.maxCost",
    "remote",
  ]);
});

test.each([
  ["models: inherit\nconcurency: 2", /global\.yaml:2: unknown key "concurency". Did you mean "concurrency"/],
  ["limits:\n  maxTokens: 1\n  maxCost: lots", /global\.yaml:3: limits\.maxCost/],
  ["approvals: maybe", /global\.yaml:1: approvals.*ask/],
  ["limits:\n  timeoutSeconds: 1e12", /global\.yaml:2: limits\.timeoutSeconds/],
  ["a: [", /global\.yaml:1: not valid YAML/],
])("a fault is named with its file and line (%#)", (text, message) => {
  expect(() => load(text)).toThrow(message);
});

test("the environment wins over the files, and a bad backend is named", () => {
  const env = { CLINE_SUBAGENTS_BACKEND_MODE: " Hub ", CLINE_SUBAGENTS_REMOTE_TOKEN: "t", CLINE_SUBAGENT_MODEL_ID: "" };
  expect(load("backend: local\nremote: { url: u, token: old }", "", env)).toMatchObject({
    backend: "hub",
    remote: { url: "u", token: "t" },
    defaults: { modelId: undefined },
  });
  expect(() => load("", "", { CLINE_SUBAGENTS_BACKEND_MODE: "cloud" })).toThrow(/BACKEND_MODE is "cloud"/);
});

test.each(Object.entries(savedAs))("settings saved with %s read the same", (_, save) => {
  const clean = "# café\nconcurrency: 3\nlimits:\n  maxIterations: 7\n";
  expect(load(save(clean))).toEqual(load(clean));
});
