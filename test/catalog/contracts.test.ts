import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { BUILT_IN_TOOLS } from "../../src/catalog/access.ts";
import { parsePreset } from "../../src/catalog/definitions.ts";
import { mcpName } from "../../src/catalog/tool-names.ts";
import { resolvePaths } from "../../src/cline/paths.ts";
import { KNOWN_MODELS } from "../../src/crew/model-names.ts";
import { createWorld } from "../support/world.ts";

let world, sdk;
beforeAll(async () => {
  world = await createWorld({ install: false });
  for (const name of Object.keys(process.env)) if (name.startsWith("CLINE_")) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(world.env)) vi.stubEnv(name, value);
  sdk = await import("@cline/core");
});
afterAll(() => world.close());

test.each(Object.entries(KNOWN_MODELS))(
  "the models that an alias can give on %s are in Cline's catalog",
  async (id, models) => {
    const catalog = await sdk.Llms.getModelsForProvider(id);
    expect(models.filter((model) => !catalog[model])).toEqual([]);
  },
);

test("Cline's folders, agent files and tool names are as we take them", async () => {
  const { cline } = resolvePaths(process.env).toolHomes;
  expect(sdk.resolveAgentConfigSearchPaths(world.workspace)).toContain(join(cline, "agents"));
  expect(sdk.resolveSkillsConfigSearchPaths(world.workspace)).toContain(join(cline, "skills"));
  expect(sdk.ALL_DEFAULT_TOOL_NAMES).toEqual(expect.arrayContaining(BUILT_IN_TOOLS));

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
