// What the code assumes about Cline's SDK, checked against the SDK. Assumptions about a running session are pinned by
// the tests that depend on them: see docs/architecture.md.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MODEL_TOOL_NAMES } from "@cline/shared";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { madeUpConversation } from "../../bench/conversation.ts";
import { BUILT_IN_TOOLS, FULL_ACCESS } from "../../src/catalog/access.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { parsePreset } from "../../src/catalog/definitions.ts";
import { mcpName } from "../../src/catalog/tool-names.ts";
import { ModelWindows } from "../../src/cline/files/model-window.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { readProviders } from "../../src/cline/files/user-files.ts";
import { editTargets, withAbsolutePaths } from "../../src/cline/messages/calls.ts";
import { toSavedMessage } from "../../src/cline/messages/history.ts";
import { commandsToRun, requestsOf } from "../../src/cline/messages/tool-requests.ts";
import { retryAfterMs } from "../../src/cline/provider/faults.ts";
import { startLocal } from "../../src/cline/runner/backend.ts";
import { modelsInCatalog } from "../../src/cline/runner/sdk-catalog.ts";
import { foldPolicyFor } from "../../src/context/limits.ts";
import { foldStatusOf } from "../../src/context/status.ts";
import { DEFAULT_SETTINGS } from "../../src/settings/schema.ts";
import { systemShell } from "../../src/shell/shell.ts";
import { call, SCRIPTED } from "../../src/testing/index.ts";
import { RESULT_ROOM } from "../../src/text/paging.ts";
import { runCommandsTool } from "../../src/tools/run-commands.ts";
import { createWorld, ROOT } from "../support/world.ts";

let world, sdk;
beforeAll(async () => {
  world = await createWorld({ install: false });
  for (const name of Object.keys(process.env)) if (name.startsWith("CLINE_")) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(world.env)) vi.stubEnv(name, value);
  sdk = await import("@cline/core");
});
afterAll(() => world.close());

test.each([
  "NOTHING",
  "CLINE_DIR",
  "CLINE_DATA_DIR",
  "CLINE_SESSION_DATA_DIR",
  "CLINE_PROVIDER_SETTINGS_PATH",
  "CLINE_GLOBAL_SETTINGS_PATH",
])("with %s set, our paths are Cline's", (name) => {
  vi.stubEnv(name, join(world.home, "moved"));
  const paths = resolvePaths(process.env);
  expect(paths).toMatchObject({
    sessions: sdk.resolveSessionDataDir(),
    providers: sdk.resolveProviderSettingsPath(),
    globalSettings: sdk.resolveGlobalSettingsPath(),
  });
  expect(sdk.resolvePluginConfigSearchPaths()).toContain(paths.plugins);
  vi.stubEnv(name, undefined);
});

test.each([
  ["anthropic", { apiKey: "k" }],
  ["anthropic", { model: "m" }],
  ["cline", { model: "m", baseUrl: "http://127.0.0.1" }],
  ["cline", { auth: { accessToken: "t" } }],
  ["ollama", { model: "m", baseUrl: "http://127.0.0.1" }],
  ["bedrock", { aws: { region: "r", profile: "p", authentication: "profile" } }],
  ["claude-code", {}],
  ["openai-codex-cli", {}],
  ["opencode", {}],
])("we count %s with %j as set up when Cline does", (provider, settings) => {
  const providers = world.write("providers.json", JSON.stringify({ providers: { [provider]: { settings } } }));
  expect(readProviders({ providers }).has(provider)).toBe(
    sdk.isProviderSettingsUsable(provider, { provider, ...settings }),
  );
});

test("the bundled presets name models that Cline's catalog prices, and Cline's free models say so in their ids", async () => {
  const catalog = await sdk.Llms.getModelsForProvider("cline");
  for (const { modelId } of openCatalog([{ path: ROOT, source: "bundled" }]).presets.list().entries) {
    expect(catalog[modelId].pricing.input, modelId).toBeGreaterThan(0);
  }
  const { free } = sdk.FALLBACK_CLINE_RECOMMENDED_MODELS;
  expect(free.length).toBeGreaterThan(0);
  for (const { id } of free) expect(id).toMatch(/\bfree\b/);
});

test("we count a history as Cline does, to within 3%", async () => {
  const { estimateRequestInputTokens } = await import("@cline/shared");
  const ofReply = {
    modelInfo: { id: "anthropic/claude-opus-4.6", provider: "cline" },
    metrics: { inputTokens: 50_000, outputTokens: 200, cacheReadTokens: 0, cacheWriteTokens: 0 },
  };
  const messages = madeUpConversation(90_000).map((message) => ({
    ...{ id: "msg_12345678", ts: Date.now(), ...message },
    ...(message.role === "assistant" && ofReply),
  }));
  const ratio = foldStatusOf(messages, foldPolicyFor({})).whole / estimateRequestInputTokens({ messages });
  expect(Math.abs(ratio - 1)).toBeLessThan(0.03);
});

test("we read the windows in models.json as Cline does", async () => {
  const models = { whole: { contextWindow: 50_000 }, both: { contextWindow: 50_000, maxInputTokens: 40_000 } };
  const providers = { own: { provider: { name: "Own", baseUrl: world.model.origin }, models } };
  world.write("own/models.json", JSON.stringify({ version: 1, providers }));
  const filePath = world.write("own/providers.json", '{"version":1,"providers":{}}');
  new sdk.ProviderSettingsManager({ filePath });
  const ours = new ModelWindows(filePath, join(world.home, "learned.json"));
  const catalog = await modelsInCatalog(sdk, "own");
  for (const [modelId, window] of Object.entries({ whole: 45_000, both: 40_000 })) {
    expect(await ours.of({ providerId: "own", modelId })).toBe(window);
    expect(catalog.models.find(({ id }) => id === modelId).window).toBe(window);
  }
});

test("Cline's idle limit is 30 minutes, and this variable sets it", () => {
  expect(readFileSync(join(ROOT, "node_modules/@cline/core/dist/index.js"), "utf8")).toMatch(
    /"CLINE_PLUGIN_IDLE_TIMEOUT_MS",.{0,60}=1800000\b/,
  );
});

test("a session: results are cut past 8,000 characters, saved messages convert as Cline's do, and edit targets are real", async () => {
  const core = await startLocal(sdk, world.home);
  expect(Object.getPrototypeOf(core.host).refreshActiveSessionGitMetadata).toBeTypeOf("function");
  world.write("old.txt", "a\n");
  const patch = {
    input:
      "*** Begin Patch\n*** Add File: new one.txt\n+x\n*** Update File: old.txt\n*** Move to: moved.txt\n@@\n-a\n+b\n*** End Patch",
  };
  const sizes = [RESULT_ROOM + 300, 8100];
  const agent = world.role(
    { text: "Working.", calls: sizes.map((size) => ({ tool: "fill", input: { size } })) },
    call("apply_patch", patch),
    "Done.",
  );
  let seen;
  const { result } = await core.start({
    config: {
      ...SCRIPTED,
      modelId: "gpt-x",
      cwd: world.workspace,
      systemPrompt: "s",
      enableTools: true,
      enableSpawnAgent: false,
      enableAgentTeams: false,
    },
    localRuntime: {
      extraTools: [
        {
          name: "fill",
          description: "d",
          inputSchema: { type: "object" },
          execute: ({ size }) => ({ text: "x".repeat(size) }),
        },
      ],
      hooks: {
        afterRun({ snapshot }) {
          seen = snapshot.messages;
        },
      },
    },
    prompt: agent.task,
  });
  await core.dispose();

  expect(agent.requests[1].results.map(({ value }) => value.text?.length)).toEqual([sizes[0], undefined]);
  expect(seen.map(toSavedMessage)).toEqual(result.messages.map(({ metrics: _, ...message }) => message));
  const targets = editTargets({ name: "apply_patch", input: patch }, world.workspace);
  expect(targets).toEqual(["new one.txt", "old.txt", "moved.txt"].map((name) => join(world.workspace, name)));
  expect([world.read("new one.txt").trim(), world.read("moved.txt").trim()]).toEqual(["x", "b"]);
});

test("every shape of read_files input gets absolute paths", () => {
  const shapes = (a) => [
    a,
    [a],
    { files: a },
    { files: [a, { path: a, start_line: "2" }] },
    { file_path: a },
    { filePath: a },
    { paths: [a] },
  ];
  expect(shapes("a").map((input) => withAbsolutePaths(input, "/w"))).toEqual(shapes("/w/a"));
  expect(withAbsolutePaths(["cache://result/1", "/b"], "/w")).toEqual(["cache://result/1", "/b"]);
});

test("Retry-After is read in both of HTTP's forms", () => {
  const read = (headers) => retryAfterMs(new Headers(headers));
  expect(
    [{ "retry-after": "3" }, { "retry-after": "3", "retry-after-ms": "250" }, { "retry-after": "soon" }, {}].map(read),
  ).toEqual([3000, 250, undefined, undefined]);
  expect(read({ "retry-after": "Sun, 06 Nov 1994 08:49:37 GMT" })).toBe(0);
  expect(read({ "retry-after": new Date(Date.now() + 3_600_000).toUTCString() })).toBeGreaterThan(3_500_000);
});

test("Cline's folders, agent files and tool names are as we take them", async () => {
  const { cline } = resolvePaths(process.env).toolHomes;
  expect(sdk.resolveAgentConfigSearchPaths(world.workspace)).toContain(join(cline, "agents"));
  expect(sdk.resolveSkillsConfigSearchPaths(world.workspace)).toContain(join(cline, "skills"));
  expect([...sdk.ALL_DEFAULT_TOOL_NAMES, ...MODEL_TOOL_NAMES]).toEqual(expect.arrayContaining(BUILT_IN_TOOLS));

  const file = "---\nname: A\ndescription: B\ntools: read_files, skills\nmodelId: m\nmaxIterations: 3\n---\nC";
  const { name, description, tools, modelId, maxIterations, systemPrompt: body } = sdk.parseConfiguredAgentConfig(file);
  expect(parsePreset(file, { path: "a.yaml", source: "global", name: "a", maker: "cline" })).toMatchObject({
    ...{ name, description, modelId, body },
    access: { tools },
    limits: { maxIterations },
  });

  const provider = { listTools: async () => [{ name: "find", inputSchema: { type: "object" } }] };
  const [tool] = await sdk.createMcpTools({ serverName: "docs", provider });
  expect(mcpName("mcp__docs__find")).toBe(tool.name);
});

test("our run_commands takes every shape of input that Cline's does, and answers as it does", async () => {
  const { workspace: cwd, env } = world;
  const theirs = sdk.createShellTool(sdk.createShellExecutor(), { cwd });
  const child = {
    run: { id: "contract" },
    lineage: [],
    spec: { cwd, access: FULL_ACCESS },
    settings: DEFAULT_SETTINGS,
    signal: new AbortController().signal,
    background: { watch() {} },
  };
  const [ours] = runCommandsTool(child, { shell: systemShell(), env });
  const argv = { command: "printf", args: ["[%s]", "a b", "$HOME; it's", ""] };
  const shapes = [
    ...[["pwd", "echo b"], "echo a", [argv, "echo b", { command: "echo c" }], argv].map((commands) => ({ commands })),
    { commands: ["cat <<END", "text", "END", "echo after"] },
    { commands: ["echo a; exit 3"], command: "echo b", cmd: "echo c" },
    { commands: 5, cmd: "echo c" },
    { command: "echo a", cmd: "echo c" },
    ["echo a"],
    [argv],
    argv,
    "echo a",
  ];
  for (const input of shapes) {
    const expected = (await theirs.execute(input, {})).map((entry) => ({ ...entry, query: expect.any(String) }));
    expect(await ours.execute(input), JSON.stringify(input)).toEqual(expected);
    expect(requestsOf("run_commands", input).map(({ command }) => command)).toEqual(
      expect.arrayContaining(commandsToRun(input)),
    );
  }
  await expect(ours.execute({ commands: [] })).rejects.toThrow("at least one command");
});

test("a session's extra tool replaces the built-in one of its name, and Cline does not time it", async () => {
  const core = await startLocal(sdk, world.home);
  const agent = world.role(call("run_commands", { commands: ["echo theirs"] }), "Done.");
  async function execute() {
    await sleep(200);
    return "ours";
  }
  const tool = { name: "run_commands", description: "d", inputSchema: { type: "object" }, timeoutMs: 10, execute };
  const config = { cwd: world.workspace, systemPrompt: "s", enableSpawnAgent: false, enableAgentTeams: false };
  await core.start({
    config: { ...SCRIPTED, ...config, enableTools: true },
    localRuntime: { extraTools: [tool] },
    prompt: agent.task,
  });
  await core.dispose();
  expect(agent.lastResult().text).toBe("ours");
});
