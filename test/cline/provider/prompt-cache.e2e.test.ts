import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../../src/testing/index.ts";
import { cwdOf } from "../../support/steps.ts";
import { busywork, createWorld } from "../../support/world.ts";

let world;
beforeAll(async () => {
  world = await createWorld({ provider: "anthropic", promptCache: true });
  world.useProviders({ anthropic: undefined, cline: undefined, "openai-native": undefined });
  world.settings({ models: "inherit" });
});
afterAll(() => world.close());

async function run(steps, ...flags) {
  world.workflow("trial", { steps });
  const { code, output } = await world.crew(["run", "-w", "trial", ...flags, "Go on."]);
  expect(code, output).toBe(0);
}
const on = (providerId, step) => ({ preset: "anvil", providerId, ...step });
const marksIn = ({ body }) => JSON.stringify(body).split('"cache_control"').length - 1;

test("each request reads all of the one before from the cache, after many calls and after a reminder too", async () => {
  const many = { calls: Array.from({ length: 14 }, (_, at) => call("list_skills", { query: `x${at}` }).calls[0]) };
  const again = call("list_skills", { query: "again" });
  const play = () => world.role(busywork(), many, again, again, again, busywork(), "Done.");
  const roles = { anthropic: play(), cline: play() };
  await run(Object.fromEntries(Object.entries(roles).map(([id, { task }]) => [id, on(id, { task })])));

  for (const { requests } of Object.values(roles)) {
    expect(requests).toHaveLength(7);
    const isReminded = (request) => request.messages.at(-1).text.includes("You keep making the same call");
    expect(requests.some(isReminded)).toBe(true);
    for (const [index, request] of requests.entries()) {
      const { input, cacheRead, cacheWrite } = request.tokens;
      expect(marksIn(request)).toBeLessThanOrEqual(4);
      expect(cacheRead + cacheWrite < input).toBe(isReminded(request));
      const before = requests[index - 1]?.tokens;
      if (before) expect(cacheRead).toBe(before.cacheRead + before.cacheWrite);
    }
  }
});

test("on anthropic, Cline caches nothing of the parent after its last user text", async () => {
  const search = (query) => call("search_codebase", { queries: [query] });
  const parent = world.role(
    search("a"),
    search("b"),
    call("submit_and_exit", { summary: "Nothing was found.", verified: true }),
  );
  const { code, output } = await world.cline([parent.task]);
  expect(code, output).toBe(0);
  const [first, ...later] = parent.requests.map(({ tokens }) => tokens);
  expect(later).toMatchObject(Array(2).fill({ cacheRead: first.cacheWrite, cacheWrite: 0 }));
});

test("worktree siblings get their shared start from the cache, and wait for it only where marks are needed", async () => {
  const items = ["a", "b", "c"];
  const plan = world.role(`A plan. ${"It goes on. ".repeat(900)}`);
  const slow = () => world.role({ text: "Done.", delayMs: 700 });
  const { promise: allBegan, resolve } = Promise.withResolvers();
  const roles = { anthropic: slow(), cline: slow() };
  const automatic = world.role(() => {
    if (automatic.requests.length === items.length) resolve("Done.");
    return allBegan;
  });
  const each = ([id, { task }]) => [
    id,
    on(id, {
      needs: ["plan"],
      foreach: items,
      isolation: "worktree",
      task: `${task} ${"Take care. ".repeat(200)}Your file is {{item}}.`,
      check: "test -n {{item}}",
    }),
  ];
  await run({
    plan: { task: plan.task },
    ...Object.fromEntries(Object.entries({ ...roles, "openai-native": automatic }).map(each)),
  });

  for (const { requests } of Object.values(roles)) {
    expect(new Set(requests.map(cwdOf)).size).toBe(items.length);
    for (const { tokens, prompts } of requests.slice(1)) {
      expect(tokens.cacheRead / tokens.input).toBeGreaterThan(0.95);
      expect(prompts.at(-1)).toMatch(/Your file is (\w)\..*it must pass: test -n \W?\1/s);
    }
  }
  expect(automatic.requests.map(marksIn)).toEqual([0, 0, 0]);
  expect(new Set(automatic.requests.map(({ system, tools }) => JSON.stringify([system, tools]))).size).toBe(1);
});
