import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { call, providerSettings } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { createWorld } from "../support/world.ts";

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
