import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { busywork, createWorld, gate, STALL, until } from "../support/world.ts";

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const statusOf = (id) => world.query("SELECT status FROM runs WHERE id = ?", id)[0].status;

test("after kill -9 runs read interrupted, leave no process, and resume under their id and budget, anywhere", async () => {
  const first = await startHost(world);
  const parent = await first.session();
  const worker = world.role(
    call("save_handoff", { path: "w.md", content: "saved" }),
    call("run_commands", { commands: ["sleep 6001"] }),
    busywork(),
  );
  const reply = gate("undelivered-result");
  const sessionId = await parent.start({ task: worker.task, preset: "anvil", maxTokens: 400, notifyParent: false });
  const finisher = await parent.start({ task: world.role(reply).task });
  await until(() => world.processes().includes("sleep 6001"));

  // A second process shares the ledger, and sees the first one's run as alive.
  const second = await startHost(world);
  const stranger = await second.session();
  expect((await stranger.call("get_subagent", { sessionId })).status).toBe("running");

  // The parent is busy, so the result cannot reach its history before the kill.
  await parent.say(world.cue([{ tool: "run_commands", input: { commands: ["sleep 5"] } }]).cue);
  await until(() => world.processes().includes("sleep 5"));
  reply.open();
  await until(() => world.query("SELECT 1 FROM notices WHERE run_id = ? AND state = 'ready'", finisher).length);
  await first.kill();
  await until(() => !world.processes().includes("sleep 6001"));
  expect(await stranger.call("get_subagent", { sessionId })).toMatchObject({ status: "interrupted", tokens: 220 });

  await stranger.call("message_subagent", { sessionId, prompt: "Carry on." });
  await until(() => stranger.steers().length > 0);
  expect(stranger.steers()[0]).toMatch(new RegExp(`"limit_reached","sessionId":"${sessionId}".*440 used of 400`));
  expect(worker.requests[2].results.map(({ tool }) => tool)).toEqual(["save_handoff", "run_commands"]);
  expect((await stranger.call("read_handoff", { path: "w.md" })).text).toBe("saved");

  const resumed = await second.session({ sessionId: parent.sessionId, resume: true });
  await until(() => resumed.steers().join().includes("undelivered-result"));
  expect((await resumed.call("read_handoff", { path: "w.md" })).text).toBe("saved");

  await resumed.end();
  const again = await second.session({ sessionId: parent.sessionId, resume: true });
  await again.call("get_subagent");
  expect(
    again
      .steers()
      .join()
      .match(/undelivered-result/g),
  ).toHaveLength(1);
  await second.kill();
});

test("children outlast Cline's idle limit, and where the worker is reclaimed anyway they resume by themselves", async () => {
  const host = await startHost(world, { CLINE_PLUGIN_IDLE_TIMEOUT_MS: "5000" });
  const parent = await host.session();
  const child = world.role(call("list_skills"), STALL, "Finished after all.");
  const sessionId = await parent.start({ task: child.task });
  await until(
    () => child.requests.length === 2 && parent.steers().filter((text) => text.includes("still working")).length === 2,
  );
  expect([statusOf(sessionId), child.requests[1].signal.aborted]).toEqual(["running", false]);

  // During a long command the parent makes no request, so nothing can keep the worker.
  const command = parent.call("run_commands", { commands: ["until [ -e wake ]; do sleep 0.1; done"] });
  await until(() => statusOf(sessionId) === "interrupted");
  world.write("wake", "");
  await command;
  await until(() => parent.steers().join().includes("Finished after all."));
  expect(child.requests[2].results).toHaveLength(1);
  expect(parent.steers().join()).not.toContain('"interrupted"');
  await host.kill();
});

test("a damaged ledger is a clear error that spares the file and the plugin", async () => {
  const garbage = "not a database, ".repeat(100);
  const dataDir = join(world.home, "other-data");
  const file = world.write(join(dataDir, "plugins/subagents/ledger.db"), garbage);
  const providers = join(world.dataDir, "settings/providers.json");
  const parent = await (
    await startHost(world, { CLINE_DATA_DIR: dataDir, CLINE_PROVIDER_SETTINGS_PATH: providers })
  ).session();
  const results = await parent.calls(
    Array.from({ length: 6 }, (_, i) => ({ tool: "start_subagent", input: { task: `t${i}` } })),
  );
  for (const { error } of results) expect(error).toContain(`${file} is damaged`);
  expect((await parent.call("list_skills")).skills).toHaveLength(7);
  expect(readFileSync(file, "utf8")).toBe(garbage);
});
