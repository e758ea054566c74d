import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, createScratchHome } from "../../../src/testing/index.ts";
import { startHost } from "../../support/host.ts";
import { createWorld, endProcessesIn, STALL, until } from "../../support/world.ts";

let world, machine, hub, parent;
beforeAll(async () => {
  world = await createWorld();
  // The other machine has its own home and its own key.
  machine = await createScratchHome(world.model.origin);
  machine.setProviders({ "openai-compatible": { apiKey: "remote-key", baseUrl: `${world.model.origin}/v1` } });
  const discovery = join(machine.home, "hub.json");
  const flags = ["--json", "--port", machine.env.CLINE_HUB_PORT, "--discovery-path", discovery];
  hub = JSON.parse((await world.cline(["hub", "start", ...flags], { env: machine.env })).output.match(/^\{.*\}$/m)[0]);
  hub.pid = JSON.parse(readFileSync(discovery, "utf8")).pid;
  const env = { CLINE_SUBAGENTS_BACKEND_MODE: "remote", CLINE_SUBAGENTS_REMOTE_URL: hub.url };
  parent = await (await startHost(world, env)).session();
  world.onClose(async () => {
    await endProcessesIn(machine.home);
    machine.remove();
  });
});
afterAll(() => world.close());

const quiet = (role, input) => ({ task: role.task, notifyParent: false, ...input });

test("a wrong token is a clear error that does not show it", async () => {
  world.settings({ remote: { token: "wrong-secret" } });
  const result = await parent.run(quiet(world.role("never")));
  expect(result).toMatchObject({
    status: "failed",
    error: expect.stringContaining("unreachable or refused the token"),
  });
  expect(JSON.stringify(result)).not.toContain("wrong-secret");
});

test("a child runs there, on that machine's key, while its handoffs and limits stay here", async () => {
  world.settings({ remote: { token: hub.authToken } });
  const child = world.role(
    call("run_commands", { commands: ["echo $HOME"] }),
    call("save_handoff", { path: "far.md", content: "hello" }),
    "never",
  );
  expect(await parent.run(quiet(child, { preset: "anvil", maxIterations: 2 }))).toMatchObject({
    status: "limit_reached",
    tokens: 220,
  });
  expect(child.lastResult().text).toContain(machine.home);
  expect(child.requests[0].headers.authorization).toBe("Bearer remote-key");
  expect((await parent.call("read_handoff", { path: "far.md" })).text).toBe("hello");
});

test("the token is written nowhere but in the settings", async () => {
  const { output } = await world.exec("grep", ["-rlF", "-e", hub.authToken, world.home, world.workspace]);
  expect(output.trim()).toBe(join(world.dataDir, "settings/crew.yaml"));
  expect(JSON.stringify(parent.requests().at(-1).messages)).not.toContain(hub.authToken);
});

test("a hub that dies fails its children, and the next start says that it is gone", async () => {
  const child = world.role({ ...STALL, text: "Partway" });
  const sessionId = await parent.start(quiet(child));
  await until(() => child.requests.length === 1);
  process.kill(hub.pid, "SIGKILL");
  expect(await parent.wait(sessionId)).toMatchObject({ status: "failed", error: expect.stringMatching(/hub/i) });
  expect((await parent.run(quiet(world.role("never")))).error).toContain("unreachable");
});

test("a host that accepts and never answers is an error too", async () => {
  const silent = createServer();
  await once(silent.listen(Number(machine.env.CLINE_HUB_PORT), "127.0.0.1"), "listening");
  expect((await parent.run(quiet(world.role("never")))).error).toMatch(/unreachable.*no answer in 5 s/);
  silent.close();
});
