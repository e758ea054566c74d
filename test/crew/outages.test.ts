import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { until } from "../support/world.ts";

let world, host, parent;
beforeAll(async () => {
  world = await createFakeWorld();
  host = await startHost(world);
});
beforeEach(async () => {
  world.settings({});
  parent = await host.session();
});
afterAll(() => world.close());

const quiet = (role, input) => ({ task: role.task, notifyParent: false, ...input });

const run = (role, input) => parent.run(quiet(role, input));

test("the wait is bounded, for the provider and not anew for each child", async () => {
  world.settings({ providerRetrySeconds: 1 });
  const [first, second] = [0, 1].map(() => world.role({ status: 503, text: "down" }));
  const failure = { status: "failed", error: expect.stringMatching(/HTTP 503: down.*providerRetrySeconds/) };
  expect(await run(first)).toMatchObject(failure);
  expect(await run(second)).toMatchObject(failure);
  expect([first.requests.length > 1, second.requests.length]).toEqual([true, 1]);
});

test("a fallback is tried before the wait, and the first model again where the fallback is no good", async () => {
  let failures = 4;
  const child = world.role(({ model }) =>
    model === "spare" ? { status: 401 } : failures-- > 0 ? { status: 503, retryAfterSeconds: 0 } : "Back.",
  );
  expect(await run(child, { fallbackModels: ["spare"] })).toMatchObject({ status: "completed", text: "Back." });
  expect(child.requests.map(({ model }) => model).join()).toBe("scripted,scripted,scripted,spare,scripted,scripted");
});

test("a sweep outlasts an outage, which crew run and crew status show, and Ctrl-C works during one", async () => {
  let isDown = true;
  const each = world.role(() => (isDown ? { status: 503, text: "Service Unavailable" } : "Done."));
  const foreach = Array.from({ length: 12 }, (_, index) => `item${index}`);
  world.workflow("w", { steps: { each: { foreach, task: each.task } } });
  const first = world.crew(["run", "-w", "w"]);
  await until(async () => /waiting for openai-compatible: HTTP 503/.test((await world.crew(["status"])).output));
  first.child.kill("SIGINT");
  expect(await first).toMatchObject({ code: 130, output: expect.stringMatching(/paused: .*503.*up to 10m/) });

  const before = each.requests.length;
  const second = world.crew(["run", "--resume"]);
  await until(() => each.requests.length > before + foreach.length);
  isDown = false;
  expect((await second).code).toBe(0);
});

test("sixteen children complete against a server that admits four, and all honour Retry-After", async () => {
  let serving = 0;
  const refusals = [];
  const child = world.role(async (request) => {
    if (serving === 4) {
      refusals.push(performance.now());
      return { status: 429, headers: { "retry-after": "2" } };
    }
    serving++;
    await sleep(600);
    serving--;
    return request.turn === 0 ? call("list_skills") : "Served.";
  });
  const started = await parent.calls(
    Array.from({ length: 16 }, (_, i) => ({ tool: "start_subagent", input: quiet(child, { label: `c${i}` }) })),
  );
  const { results } = await parent.call("wait_subagents", { sessionIds: started.map(({ sessionId }) => sessionId) });
  expect(results.map(({ status }) => status)).toEqual(Array(16).fill("completed"));
  expect(refusals.length).toBeGreaterThan(0);
  expect(refusals.length).toBeLessThanOrEqual(16);
  // No second turn, of a child that was never refused either, goes out during the pause.
  const secondTurns = child.requests.filter(({ turn }) => turn === 1);
  expect(secondTurns[0].receivedAt - refusals[0]).toBeGreaterThanOrEqual(1950);
});
