import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { busywork, gate, until } from "../support/world.ts";

let world, host;
beforeAll(async () => {
  world = await createFakeWorld();
  host = await startHost(world);
});
beforeEach(() => world.settings({}));
afterAll(() => world.close());

const items = (count) => Array.from({ length: count }, (_, index) => `item${index}`);
const launches = (role, count) =>
  items(count).map((label) => ({ tool: "start_subagent", input: { task: role.task, label, notifyParent: false } }));
const dear = { text: "Done.", usage: { input: 50_000, output: 10, cost: 0.45 }, delayMs: 200 };

const quiet = (role, input) => ({ task: role.task, notifyParent: false, ...input });

test("children pass their conversation's tokens and their lead's cost by one request at most", async () => {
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

test("a conversation has caps on its children, tokens and cost", async () => {
  const spender = await host.session();
  const refusal = async () => (await spender.call("start_subagent", { task: "x" })).error;
  world.settings({ conversation: { maxTokens: 300 } });
  const child = world.role(busywork({ usage: { input: 100, output: 10, cost: 1 } }));
  expect((await spender.run(quiet(child))).reason).toContain("the conversation's maxTokens (330 used of 300)");
  expect(await refusal()).toContain("maxTokens");
  world.settings({ conversation: { maxCost: 3.5 } });
  expect(await spender.run(quiet(child))).toMatchObject({ status: "limit_reached", cost: 1 });
  expect(await refusal()).toContain("maxCost");
  world.settings({ conversation: { maxChildren: 2 } });
  expect(await refusal()).toContain("maxChildren (2 used of 2)");
  world.settings({ limits: { maxCots: 1 } });
  expect(await refusal()).toMatch(/crew\.yaml:2: unknown key "limits.maxCots". Did you mean "maxCost"/);
});
