import { afterAll, beforeAll, expect, test } from "vitest";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { gate, STALL, until } from "../support/world.ts";

let world, host, parent;
beforeAll(async () => {
  world = await createFakeWorld();
  host = await startHost(world);
  parent = await host.session();
});
afterAll(() => world.close());

const timesSeen = (text) =>
  parent
    .requests()
    .at(-1)
    .messages.filter((m) => m.text.includes(text)).length;

/** Has one more result pushed. Anything that was wrongly due would come with it or before it. */
async function flush() {
  const text = `flush at ${parent.requests().length}.`;
  const reply = gate(text);
  await parent.start({ task: world.role(reply).task });
  reply.open();
  await until(() => parent.steers().join().includes(text));
}

test("a result that the parent waited for, or stopped for, is not pushed as well", async () => {
  const sessionId = await parent.start({ task: world.role({ text: "waited-result", delayMs: 500 }).task });
  expect((await parent.call("wait_subagents")).results).toMatchObject([{ sessionId, text: "waited-result" }]);
  const stalled = world.role({ ...STALL, text: "half-result" });
  const other = await parent.start({ task: stalled.task });
  await until(() => stalled.requests.length === 1);
  await parent.call("stop_subagent", { sessionId: other });
  await flush();
  expect([timesSeen("waited-result"), timesSeen("half-result")]).toEqual([1, 1]);
});

test("with notifyParent false a result waits to be asked for", async () => {
  const sessionId = await parent.start({ task: world.role("quiet-result").task, notifyParent: false });
  await until(() => world.query("SELECT 1 FROM runs WHERE id = ? AND status = 'completed'", sessionId).length);
  await flush();
  expect(timesSeen("quiet-result")).toBe(0);
  expect((await parent.call("wait_subagents")).results).toMatchObject([{ text: "quiet-result" }]);
});

test("a wait can end with the first result, or at a time-out", async () => {
  const slow = await parent.start({ task: world.role(STALL).task, notifyParent: false });
  const fast = await parent.start({ task: world.role("fast").task, notifyParent: false });
  expect(await parent.call("wait_subagents", { until: "any" })).toMatchObject({
    results: [{ sessionId: fast }],
    stillActive: [slow],
  });
  expect(await parent.call("wait_subagents", { timeoutSeconds: 0.1 })).toMatchObject({
    status: "timeout",
    results: [],
    stillActive: [slow],
  });
  await parent.call("stop_subagent", { sessionId: slow });
});

test("results outlive the process, for any conversation of the workspace and no other", async () => {
  const { sessionId } = await parent.run({ task: world.role("kept-result").task });
  await host.kill();
  host = await startHost(world);
  const stranger = await host.session();
  expect(await stranger.call("get_subagent", { sessionId })).toMatchObject({
    status: "completed",
    text: "kept-result",
  });
  expect((await stranger.call("get_subagent")).runs).toEqual([]);
  const elsewhere = await host.session({ config: { cwd: world.home } });
  expect((await elsewhere.call("get_subagent", { sessionId })).error).toMatch(/No subagent here/);
});
