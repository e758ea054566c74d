import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { call, providerSettings } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { createWorld, gate, until } from "../support/world.ts";

let world, host;
beforeAll(async () => {
  world = await createWorld();
  const providers = ["openai-compatible", "openai-codex"];
  world.setProviders(Object.fromEntries(providers.map((id) => [id, providerSettings(world.model.origin, id)])));
  host = await startHost(world);
});
beforeEach(() => world.settings({}));
afterAll(() => world.close());

const items = (count) => Array.from({ length: count }, (_, index) => `item${index}`);
const launches = (role, count) =>
  items(count).map((label) => ({ tool: "start_subagent", input: { task: role.task, label, notifyParent: false } }));
const dear = { text: "Done.", usage: { input: 50_000, output: 10, cost: 0.45 }, delayMs: 200 };

test("sixteen children pass --budget by one request at most, though an earlier step was cheap", async () => {
  const [first, each] = [
    world.role({ text: "Planned.", usage: { input: 100, output: 10, cost: 0.001 } }),
    world.role(dear),
  ];
  world.workflow("w", {
    steps: { first: { task: first.task }, each: { needs: ["first"], foreach: items(16), task: each.task } },
  });
  const { code, stdout } = await world.crew(["run", "-w", "w", "--budget", "1", "--json"]);
  expect([code, JSON.parse(stdout).cost, each.requests.length]).toEqual([3, 1.351, 3]);
});

test("so do the children of a conversation its tokens, and those of a lead its cost", async () => {
  world.settings({ conversation: { maxTokens: 120_000 } });
  const [parent, each] = [await host.session(), world.role(dear)];
  await parent.calls(launches(each, 8));
  await parent.call("wait_subagents", { sessionIds: items(8) });
  expect(each.requests).toHaveLength(3);

  world.settings({});
  world.preset("boss", { subagents: true });
  const helper = world.role(dear);
  const lead = world.role({ calls: launches(helper, 8) }, call("wait_subagents"), "Led.");
  const result = await (await host.session()).run({ task: lead.task, preset: "boss", maxCost: 1, notifyParent: false });
  expect([result.status, helper.requests.length]).toEqual(["limit_reached", 3]);
});

test("under the default caps all sixteen are in flight at once", async () => {
  const reply = gate("Done.");
  const [parent, each] = [await host.session(), world.role(reply)];
  await parent.calls(launches(each, 16));
  await until(() => each.requests.length === 16);
  reply.open();
  const { results } = await parent.call("wait_subagents", { sessionIds: items(16) });
  expect(results.map(({ status }) => status)).toEqual(Array(16).fill("completed"));
});

test("a request that does not fit waits, visibly, and then goes", async () => {
  world.settings({ conversation: { maxCost: 1 } });
  const reply = gate({ text: "Done.", usage: { input: 100, output: 10, cost: 0.01 } });
  const [parent, each] = [await host.session(), world.role(reply)];
  await parent.calls(launches(each, 2));
  await until(() => world.query("SELECT 1 FROM runs WHERE instr(progress, 'to keep within a budget')").length === 1);
  await sleep(200);
  expect(each.requests).toHaveLength(1);
  reply.open();
  const { results } = await parent.call("wait_subagents", { sessionIds: items(2) });
  expect(results.map(({ status }) => status)).toEqual(["completed", "completed"]);
});

test("a budget without a price is named once, before spending and in a dry run, and prices: mends it", async () => {
  const each = world.role("Done.");
  world.workflow("w", { steps: { each: { foreach: items(3), task: each.task } } });
  const run = async (...flags) => (await world.crew(["run", "-w", "w", "--budget", "1", ...flags])).output;
  expect(await run("--dry-run")).toMatch(/cannot be enforced: openai-compatible\/scripted.*prices:/);
  const output = await run();
  expect(output.match(/cannot be enforced/g)).toHaveLength(1);
  expect(output.indexOf("cannot be enforced")).toBeLessThan(output.indexOf(": running"));

  const parent = await host.session();
  const start = () => parent.call("start_subagent", { task: each.task, maxCost: 1, notifyParent: false });
  expect((await start()).notes).toContainEqual(expect.stringContaining("cannot be enforced"));
  world.settings({ prices: { scripted: { input: 2, output: 10, cacheRead: 0.2 } } });
  expect(JSON.stringify(await start())).not.toContain("cannot be enforced");
  const cached = world.role({ text: "Done.", usage: { input: 1_000_000, cacheRead: 500_000, output: 1000 } });
  expect((await parent.run({ task: cached.task, notifyParent: false })).cost).toBe(1.11);
});

test("a subscription's list price spends only a cap that the user set", async () => {
  const usage = { input: 200_000, output: 1_500_000 };
  const child = () => world.role({ ...call("list_skills"), usage }, "Done.").task;
  const parent = await host.session();
  const input = { providerId: "openai-codex", modelId: "gpt-5.5", notifyParent: false };
  expect(await parent.run({ task: child(), ...input })).toMatchObject({ status: "completed", cost: 0 });
  const capped = await parent.run({ task: child(), ...input, maxCost: 5 });
  expect(capped.status).toBe("limit_reached");
  // More than the default cap of a child.
  expect(capped.cost).toBeGreaterThan(20);
  expect(world.query("SELECT cost FROM conversations WHERE id = ?", parent.sessionId)).toEqual([{ cost: 0 }]);
});
