import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { readJsonFile, writeJsonFile } from "../../src/system/json-file.ts";
import { connect } from "../support/mcp-client.ts";
import { createWorld, gate, STALL, until } from "../support/world.ts";

let world;
beforeEach(async () => {
  world = await createWorld({ install: false });
});
afterEach(() => world.close());

const window = () => connect(world, { name: "Cline" });
async function start({ use }, label, ...steps) {
  const child = world.role(...steps);
  const { sessionId } = await use("start_subagent", { task: child.task, label, workspace: world.workspace });
  await until(() => child.requests.length > 0);
  return { sessionId, child };
}
const texts = ({ results }) => results.map(({ label, status, text }) => `${label} ${status} ${text}`).sort();

test.for(["SIGTERM", "SIGKILL"])(
  "after %s the client's next server resumes the work, and keeps the rest",
  async (signal) => {
    const first = await window();
    await first.use("save_handoff", { path: "plan.md", content: "The plan." });
    await start(first, "unread", "Found.");
    const cut = await start(first, "cut", STALL, "Resumed.");
    const stopped = await start(first, "stopped", STALL, "Never.");
    await first.use("stop_subagent", { sessionId: "stopped" });
    expect(first.pid).toBeGreaterThan(1);
    process.kill(first.pid, signal);

    const { use } = await window();
    const waited = await use("wait_subagents");
    expect(waited.resumed).toMatch(/restarted.*1 subagent: cut\./);
    expect(texts(waited)).toEqual(["cut completed Resumed.", "unread completed Found."]);
    expect([cut.child.requests.length, stopped.child.requests.length]).toEqual([2, 1]);
    expect(JSON.stringify(await use("read_handoff", { path: "plan.md" }))).toContain("The plan.");
    expect(await use("wait_subagents")).toMatchObject({ text: "No subagent is outstanding." });
  },
);

test("a live server keeps its work, and that of a closed window is named but not resumed", async () => {
  const [first, second] = [await window(), await window()];
  const held = gate("Mine.");
  await start(first, "mine", held);
  expect(await second.use("wait_subagents")).toMatchObject({ text: "No subagent is outstanding." });
  held.open();
  expect(texts(await first.use("wait_subagents"))).toEqual(["mine completed Mine."]);

  const { sessionId, child } = await start(first, "left", STALL, "Resumed.");
  await Promise.all([first.client.close(), second.client.close()]);
  await until(() => world.processes().length === 0);
  // A reloaded window is another process, and this test has only one.
  const folder = join(world.dataDir, "plugins/subagents/mcp-clients");
  for (const file of readdirSync(folder).map((name) => join(folder, name)))
    writeJsonFile(file, { ...readJsonFile<object>(file), clientPid: process.ppid });

  const { use } = await window();
  expect((await use("wait_subagents")).earlier).toEqual([
    { sessionId, label: "left", status: "interrupted", workspace: world.workspace },
  ]);
  expect(child.requests).toHaveLength(1);
  await use("message_subagent", { sessionId, prompt: "Go on." });
  expect(texts(await use("wait_subagents"))).toEqual(["left completed Resumed."]);
});
