import { afterAll, beforeAll, expect, test } from "vitest";
import { commandGuarantees } from "../../support/commands.ts";
import { guarantees } from "../../support/guarantees.ts";
import { startHost } from "../../support/host.ts";
import { busywork, createWorld, gate, toolNames, until } from "../../support/world.ts";

let world, host, parent;
beforeAll(async () => {
  world = await createWorld();
  host = await startHost(world);
  parent = await host.session();
});
afterAll(() => world.close());

test("without a hub it fails clearly and starts none; the next child finds the hub that was started since", async () => {
  world.settings({ backend: "hub" });
  const input = { task: world.role("ok").task, notifyParent: false };
  expect(await parent.run(input)).toMatchObject({
    status: "failed",
    error: expect.stringContaining("cline hub start"),
  });
  expect(world.processes().join()).not.toContain("hub-daemon");
  const hub = await world.cline(["hub", "start"]);
  expect(hub.code, hub.output).toBe(0);
  const result = await parent.run(input);
  expect(result.status, result.error).toBe("completed");
});

guarantees(() => ({ world, parent, settings: { backend: "hub" } }));
commandGuarantees(() => ({ world, parent, settings: { backend: "hub" } }));

test("the guard's denial does not end a hub child's run, though the file hook sees the call too", async () => {
  await world.crew(["hooks", "install"]);
  const child = world.role(
    { calls: [{ tool: "run_commands", input: { commands: ["git reset --hard"] } }] },
    "Went on.",
  );
  const result = await parent.run({ task: child.task, preset: "anvil" });
  await world.crew(["hooks", "uninstall"]);
  expect(result).toMatchObject({ status: "completed", text: "Went on." });
  expect(child.lastResult().text).toContain("git-discard");
});

test("a hub child cannot start a crew of its own through our MCP server, nor schedule a session", async () => {
  const server = { command: process.execPath, args: [world.crewBin, "mcp"] };
  world.write(`${world.dataDir}/settings/cline_mcp_settings.json`, JSON.stringify({ mcpServers: { crew: server } }));
  const child = world.role("Looked.");
  await parent.run({ task: child.task, preset: "anvil" });
  await world.crew(["mcp", "uninstall"]);
  const offered = toolNames(child.requests[0]);
  expect(offered).not.toContain("crew__start_subagent");
  expect(offered).not.toContain("tasks");
  expect(child.requests[0].system).not.toContain("`tasks` tool");
  expect(offered).toContain("crew__list_skills");
});

test("ended children are not left in cline history", async () => {
  const { output } = await world.cline(["history", "--json"]);
  expect(output).toContain(parent.sessionId);
  expect(output).not.toMatch(/"sessionId": ?"crew_/);
});

test("an overload that outlasts Cline's own attempts is waited out on a hub too", async () => {
  world.settings({ backend: "hub" });
  const child = world.role(...Array(5).fill({ status: 529, text: "Overloaded", retryAfterSeconds: 0 }), "Back.");
  const result = await parent.run({ task: child.task, maxIterations: 1, notifyParent: false });
  expect(result).toMatchObject({ status: "completed", text: "Back." });
});

// This one stays last, because it kills the host that the others share.
test("when its client is killed a child goes no further, and resumes from another process", async () => {
  const reply = gate(busywork()({ turn: 1 }));
  const child = world.role(busywork(), reply, "Resumed.");
  const sessionId = await parent.start({ task: child.task });
  await until(() => child.requests.length === 2);
  await host.kill();
  reply.open();
  const successor = await (await startHost(world)).session();
  expect((await successor.call("get_subagent", { sessionId })).status).toBe("interrupted");
  expect(child.requests).toHaveLength(2);
  await successor.call("message_subagent", { sessionId, prompt: "Go on.", notifyParent: false });
  const result = await successor.wait(sessionId);
  expect(result, result.error).toMatchObject({ status: "completed", text: "Resumed." });
  expect(child.requests[2].results).toHaveLength(1);
});
