import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, SCRIPTED } from "../../../src/testing/index.ts";
import { startHost } from "../../support/host.ts";
import { createWorld, ROOT, toolNames } from "../../support/world.ts";

let world, host, parent;
beforeAll(async () => {
  world = await createWorld();
  const scripted = { apiKey: "key", model: SCRIPTED.modelId, baseUrl: `${world.model.origin}/v1` };
  world.setProviders({ [SCRIPTED.providerId]: scripted, cline: { apiKey: "cline-key" } });
  host = await startHost(world);
  parent = await host.session();
});
afterAll(() => world.close());

const quiet = (role, input) => ({ task: role.task, notifyParent: false, ...input });

test("every frontmatter key of a project preset takes effect", async () => {
  world.write("sub/a.txt", "in sub");
  const frontmatter =
    "name: mine\ndescription: Mine.\nproviderId: cline\nmodelId: openai/gpt-5.4\ntools:\n  - read_files\nskills:\n  - debugging\nmaxIterations: 2\ncwd: ./sub";
  world.write(".cline/agents/other-name.md", `---\n${frontmatter}\n---\nYou are mine.`);
  const child = world.role(call("read_files", { files: [{ path: "a.txt" }] }), call("list_skills"));
  const result = await parent.run(quiet(child, { preset: "mine" }));
  // Priced from Cline's catalog: 200 tokens in at $2.50 a million, and 20 out at $15.
  expect(result).toMatchObject({ status: "limit_reached", model: "cline/openai/gpt-5.4", cost: 0.0008 });
  expect(child.requests[0].headers.authorization).toContain("cline-key");
  expect(child.requests[0].system).toMatch(/^You are mine\./);
  expect(child.lastResult().text).toContain("in sub");
  expect((await parent.call("list_agent_presets", { query: "mine" })).presets).toMatchObject([
    { description: "Mine.", source: "project" },
  ]);
});

test("a free model costs 0, not unknown", async () => {
  expect((await parent.run(quiet(world.role("ok"), { providerId: "cline", modelId: "openrouter/free" }))).cost).toBe(0);
});

test.each([
  ["anthropic/claude-sonnet-4.6", "cline/google/gemini-3-flash-preview"],
  ["openrouter/free", "cline/openrouter/free"],
])("under a parent on cline's %s, phantom runs on %s", async (modelId, expected) => {
  const session = await host.session({ config: { providerId: "cline", modelId } });
  expect((await session.call("start_subagent", quiet(world.role("ok")))).model).toBe(expected);
  await session.end();
});

test("children keep the user's rules and file hooks, and then their other plugins too", async () => {
  const log = join(world.home, "hook.log");
  world.write(".clinerules/style.md", "Always use RULE-OF-THE-HOUSE.");
  world.write(".clinerules/hooks/PreToolUse", `#!/bin/sh\ncat >> ${log}\necho '{}'\n`, 0o755);
  const hookedCalls = (id) =>
    readFileSync(log, "utf8")
      .split(/(?=\{"clineVersion")/)
      .map((text) => JSON.parse(text))
      .filter((p) => p.sessionContext.rootSessionId === id);

  const plain = world.role(call("list_skills"), "ok");
  const first = await parent.run(quiet(plain));
  expect(plain.requests[0].system).toContain("RULE-OF-THE-HOUSE");
  expect(hookedCalls(first.sessionId)).toMatchObject([
    { tool_call: { name: "list_skills" }, workspaceRoots: [world.workspace] },
  ]);

  const manifest = { name: "other", type: "module", cline: { plugins: [{ paths: ["./other.js"] }] } };
  world.write(".cline/plugins/other/package.json", JSON.stringify(manifest));
  world.write(".cline/plugins/other/skills/theirs/SKILL.md", "---\nname: theirs\ndescription: d\n---\nBody.");
  world.write(
    ".cline/plugins/other/other.js",
    `export default { name: "other", manifest: { capabilities: ["tools", "hooks"] },
      setup(api) { api.registerTool({ name: "greet", description: "d", inputSchema: { type: "object" }, execute: () => "hello" }); },
      hooks: { beforeTool: ({ toolCall }) => toolCall.toolName === "list_skills" ? { skip: true, reason: "other says no" } : undefined } };`,
  );
  const child = world.role(
    {
      calls: [
        { tool: "greet", input: {} },
        { tool: "list_skills", input: {} },
      ],
    },
    "ok",
  );
  const second = await parent.run(quiet(child, { preset: "anvil" }));
  expect(child.requests[1].results.map(({ text }) => text)).toEqual([
    "hello",
    expect.stringContaining("other says no"),
  ]);
  expect(toolNames(child.requests[0])).not.toContain("start_subagent");
  expect(child.requests[0].tools.find(({ name }) => name === "skills").description).toMatch(/skills: theirs\.?$/);
  expect(hookedCalls(second.sessionId)).toHaveLength(2);
  rmSync(join(world.workspace, ".cline/plugins"), { recursive: true });
  rmSync(join(world.workspace, ".clinerules"), { recursive: true });
});

test("each child gets the rules as they are at its launch", async () => {
  const offered = async () => {
    const child = world.role("ok");
    await parent.run(quiet(child));
    return child.requests[0].system + JSON.stringify(child.requests[0].tools);
  };
  expect(await offered()).not.toMatch(/RULE-ONE/);
  world.write(".clinerules/late.md", "RULE-ONE");
  expect(await offered()).toContain("RULE-ONE");
  world.write(".clinerules/late.md", "RULE-TWO");
  expect(await offered()).toContain("RULE-TWO");
  rmSync(join(world.workspace, ".clinerules"), { recursive: true });
  expect(await offered()).not.toMatch(/RULE-TWO/);
});

test("a task with an @ in it runs", async () => {
  const child = world.role("ok");
  const result = await parent.run({ task: `${child.task} Keep @Override.`, notifyParent: false });
  expect(result.status).toBe("completed");
});

test("the environment sets the provider, model, preset, folder, backend and data folder, in sandbox mode too", async () => {
  const dataDir = join(world.home, "elsewhere");
  world.write(join(dataDir, "settings/providers.json"), readFileSync(join(world.dataDir, "settings/providers.json")));
  world.write(join(dataDir, "settings/crew.yaml"), "backend: hub");
  const session = await (
    await startHost(world, {
      CLINE_PLUGIN_MODE: "sandbox",
      CLINE_PLUGIN_IMPORT_TIMEOUT_MS: "60000",
      CLINE_SUBAGENT_PROVIDER_ID: "cline",
      CLINE_SUBAGENT_MODEL_ID: "from/env",
      CLINE_SUBAGENT_DEFAULT_PRESET: "oracle",
      CLINE_SUBAGENT_CWD: "sub",
      CLINE_SUBAGENTS_BACKEND_MODE: "local",
      CLINE_DATA_DIR: dataDir,
    })
  ).session();
  const child = world.role(call("save_handoff", { path: "n.md", content: "x" }), "ok");
  expect(await session.run(quiet(child))).toMatchObject({
    status: "completed",
    label: "oracle",
    model: "cline/from/env",
  });
  expect(child.requests[0].system).toContain(`Working directory: ${join(world.workspace, "sub")}`);
  expect(existsSync(join(dataDir, "plugins/subagents/handoffs", session.sessionId, "n.md"))).toBe(true);
});

test("the SDK is not loaded before a child is in sight, and a failed load is tried again", async () => {
  // A plugin's own copy of the SDK wins over the host's. This one notes each load, and fails the first.
  const copy = join(world.home, ".cline/plugins/cline-crew/node_modules/@cline/core");
  const loads = join(world.home, "loads");
  world.write(join(copy, "package.json"), '{"name":"@cline/core","type":"module","exports":"./index.js"}');
  world.write(
    join(copy, "index.js"),
    `import fs from "node:fs";
     export * from ${JSON.stringify(join(ROOT, "node_modules/@cline/core/dist/index.js"))};
     fs.appendFileSync(${JSON.stringify(loads)}, "x");
     if (fs.statSync(${JSON.stringify(loads)}).size === 1) throw new Error("first load fails");`,
  );
  const session = await host.session();
  await session.calls(["list_skills", "get_subagent", "wait_subagents"].map((tool) => ({ tool, input: {} })));
  expect(existsSync(loads)).toBe(false);
  const input = quiet(world.role("ok"));
  expect(await session.run(input)).toMatchObject({
    status: "failed",
    error: "Cline's SDK did not load: first load fails",
  });
  expect((await session.run(input)).status).toBe("completed");

  // Each session has a thread of its own, which a sign of delegating starts early, and its child then uses.
  const [asked, listing] = [await host.session(), await host.session()];
  await asked.say("Have a subagent look at this.");
  await expect.poll(() => readFileSync(loads, "utf8"), { timeout: 30_000 }).toBe("xxx");
  expect((await asked.run(input)).status).toBe("completed");
  await listing.call("list_agent_presets");
  await expect.poll(() => readFileSync(loads, "utf8"), { timeout: 30_000 }).toBe("xxxx");
});
