// The extension keeps its provider and keys in files of its own.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { editorCredentials, editorProvider } from "../../src/cline/files/editor-provider.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { folderWith } from "../support/folder.ts";
import { connect } from "../support/mcp-client.ts";
import { editorWorld } from "./extension.ts";

function choose(world, state, secrets) {
  world.write(join(world.dataDir, "globalState.json"), JSON.stringify(state));
  world.write(join(world.dataDir, "secrets.json"), JSON.stringify(secrets));
}

test("MCP children follow the editor's provider, model and key, with or without providers.json", async () => {
  const world = await editorWorld();
  const { origin } = world.model;
  const providers = join(world.dataDir, "settings/providers.json");
  rmSync(providers);
  const openai = { actModeApiProvider: "openai", actModeOpenAiModelId: "first", openAiBaseUrl: `${origin}/v1` };
  choose(world, openai, { openAiApiKey: "old" });
  world.workflow("one", { steps: { only: { task: world.role("Ran.").task } } });
  expect(await world.crew(["run", "--workflow", "one"])).toMatchObject({ code: 0 });
  rmSync(providers);
  const { use } = await connect(world, { name: "Cline", args: ["--workspace", world.workspace] });
  async function nextRequest(via = use) {
    const child = world.role("Done.");
    expect(await via("start_subagent", { task: child.task })).toMatchObject({ isError: false });
    expect((await via("wait_subagents")).results).toMatchObject([{ status: "completed" }]);
    const [{ model, headers }] = child.requests;
    return [model, headers["x-api-key"] ?? headers.authorization];
  }
  expect(await nextRequest()).toEqual(["first", "Bearer old"]);

  // The SDK has now copied the provider, and will not do so again.
  choose(world, { ...openai, actModeOpenAiModelId: "second" }, { openAiApiKey: "new" });
  expect(await nextRequest()).toEqual(["second", "Bearer new"]);
  const anthropic = { ...openai, actModeApiProvider: "anthropic", anthropicBaseUrl: origin };
  choose(world, anthropic, { apiKey: "theirs" });
  expect(await nextRequest()).toEqual([expect.stringMatching(/^claude/), "theirs"]);
  expect(JSON.parse(readFileSync(providers, "utf8")).lastUsedProvider).toBe("openai-compatible");

  const other = await connect(world, { args: ["--workspace", world.workspace] });
  expect(await nextRequest(other.use)).toEqual(["first", "Bearer old"]);
  choose(world, { actModeApiProvider: "vscode-lm" }, {});
  expect((await use("start_subagent", { task: "Look." })).error).toContain('cannot use "vscode-lm"');
});

/** Each provider's id in the extension, with its fields for the key, the model and the address. */
const FIELDS = [
  ["anthropic", "apiKey", "Api", "anthropicBaseUrl"],
  ["openai", "openAiApiKey", "OpenAi", "openAiBaseUrl"],
  ["openai-native", "openAiNativeApiKey", "Api"],
  ["openrouter", "openRouterApiKey", "OpenRouter"],
  ["gemini", "geminiApiKey", "Api", "geminiBaseUrl"],
  ["ollama", "ollamaApiKey", "Ollama", "ollamaBaseUrl"],
  ["lmstudio", undefined, "LmStudio", "lmStudioBaseUrl"],
  ["litellm", "liteLlmApiKey", "LiteLlm", "liteLlmBaseUrl"],
  ["deepseek", "deepSeekApiKey", "Api"],
  ["bedrock", "awsBedrockApiKey", "Api"],
  ["asksage", "asksageApiKey", "Api", "asksageApiUrl"],
  ["huawei-cloud-maas", "huaweiCloudMaasApiKey", "HuaweiCloudMaas"],
  ["nousResearch", "nousResearchApiKey", "NousResearch"],
  ["vercel-ai-gateway", "vercelAiGatewayApiKey", "VercelAiGateway"],
];

test.for(["cline-core-0.0.78", "@cline/core"])("%s reads those files as we do", async (core) => {
  const { ProviderSettingsManager } = await import(core);
  const each = (pick) => Object.fromEntries(FIELDS.flatMap((row) => (pick(row) ? [pick(row)] : [])));
  const secrets = each(([id, key]) => key && [key, `key of ${id}`]);
  const addresses = each(([id, , , url]) => url && [url, `http://127.0.0.1:1/${id}`]);
  for (const [index, [id]] of FIELDS.entries()) {
    const mode = index % 2 ? "plan" : "act";
    const models = each(([, , model]) => [`${mode}Mode${model}ModelId`, `model-${model}`]);
    const home = folderWith({
      ".cline/data/globalState.json": JSON.stringify({ mode, [`${mode}ModeApiProvider`]: id, ...models, ...addresses }),
      ".cline/data/secrets.json": JSON.stringify(secrets),
    });
    const paths = resolvePaths({ HOME: home.at() });
    const stored = new ProviderSettingsManager({ filePath: paths.providers }).read();
    const { provider, model, apiKey, baseUrl } = stored.providers[stored.lastUsedProvider].settings;
    expect(editorProvider(paths), id).toEqual({ providerId: provider, modelId: model, isSetUp: true });
    expect(editorCredentials(paths, provider), id).toEqual({ apiKey, baseUrl });
  }
});
