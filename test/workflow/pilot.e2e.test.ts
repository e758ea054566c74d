import { expect, onTestFinished, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { castByPreset } from "../support/cast.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { actThenSay, shell } from "../support/steps.ts";
import { createWorld, STALL, until } from "../support/world.ts";
import { itemOf } from "./landing-support.ts";

async function open(create) {
  const world = await create({ install: false });
  onTestFinished(() => world.close());
  return world;
}

const costing = (cost) => ({ text: "Done.", usage: { input: 100, output: 10, cost } });
const numbers = (count) => Array.from({ length: count }, (_, index) => `${index}`);
const each = (world, role, count, fields) =>
  world.workflow("w", { steps: { each: { task: `${role.task} <<{{item}}>>`, foreach: numbers(count), ...fields } } });

test("in Cline, a sweep of 21 files shows three of them, and stops where the rest would exceed the budget", async () => {
  const world = await open(createWorld);
  const files = numbers(21).map((name) => `${name}.txt`);
  for (const [index, file] of files.entries()) world.write(file, "old\n".repeat(1 + index * 100));
  const requestsOf = await castByPreset(world, {
    phantom: () => JSON.stringify({ files }),
    anvil: actThenSay(
      ({ prompts }) => shell(`echo new >> ${prompts[0].match(/one file: (.+)/)[1]}`),
      () => costing(1),
    ),
  });
  const { code, output, stdout } = await world.crew([
    "run",
    "-w",
    "sweep",
    "--check",
    "true",
    "--budget",
    "10",
    "Add.",
  ]);

  expect(code, output).toBe(3);
  expect(files.filter((file) => world.read(file).includes("new"))).toEqual(["3.txt", "10.txt", "17.txt"]);
  expect(requestsOf("anvil")).toHaveLength(6);
  expect(stdout).toMatch(/\| 10\.txt +\| \S+ +\| done +\| verified \| 1 file changed, \+1 -0 \|/);
  expect(stdout).toContain("Forecast for the other 18 items: over $18.00");
  expect(output).toMatch(/\+\+\+ b\/17\.txt\n(.*\n)+?\s*\+new/);
  expect(output).toContain("the pilot forecasts $18.00 more, and the budget has $7.00 left.");
});

test("a pilot outlasts a kill, stops once for the budget, and a resume goes on", async () => {
  const world = await open(createFakeWorld);
  const role = world.role(costing(1), STALL, costing(3), costing(0.1));
  each(world, role, 6, { pilot: 2, concurrency: 1 });
  const first = world.crew(["run", "-w", "w", "--budget", "10"]);
  await until(() => role.requests.length === 2);
  first.child.kill("SIGKILL");
  await first;

  const stopped = await world.crew(["run", "--resume", "--json"]);
  expect([stopped.code, JSON.parse(stopped.stdout).steps[0]]).toMatchObject([
    3,
    { done: 2, forecast: { items: 4, cost: 8, costRange: [4, 12] } },
  ]);
  expect(await world.crew(["run", "--resume"])).toMatchObject({ code: 0 });
  expect(role.requests.map(itemOf).join("")).toBe("0112345");
});

test("a pilot in which all fail stops the step, and one success lets it go on", async () => {
  const world = await open(createFakeWorld);
  const failing = new Set(["0", "1"]);
  const role = world.role((request) => (failing.has(itemOf(request)) ? call("give_up", { reason: "No." }) : "Done."));
  each(world, role, 4, { pilot: 2 });
  const { code, output } = await world.crew(["run", "-w", "w"]);
  expect([code, role.requests.length, output]).toEqual([
    1,
    2,
    expect.stringContaining("all 2 items of the pilot failed."),
  ]);

  failing.delete("1");
  const done = async (...args) => JSON.parse((await world.crew(["run", "--json", ...args])).stdout).steps[0].done;
  expect([await done("--resume"), await done("-w", "w")]).toEqual([3, 3]);
});

test("a pilot of commands shows their exit codes and what they changed, and the silent ones fill no result", async () => {
  const world = await open(createFakeWorld);
  const builder = world.role("Built.");
  world.workflow("w", {
    steps: {
      build: { task: builder.task },
      each: { needs: "build", foreach: ["a", "b"], pilot: 1, run: "echo made > {{item}}.txt" },
      review: { if: "steps.each.exitCode != 0", task: "Judge.", loop: "build" },
    },
  });
  const { output, stdout } = await world.crew(["run", "-w", "w"]);
  expect(output).toMatch(/\| a +\| done +\| 0 +\|.*changed so far:.*b\/a\.txt.*\+made.*echo made > b\.txt/s);
  expect(stdout).toMatch(/^Built\.\n\n## Pilot: each/);
});

test("items that a spent budget cuts off have not failed, and ten that do fail keep the rest from beginning", async () => {
  const world = await open(createFakeWorld);
  const spender = world.role({ ...call("list_skills", {}), usage: { input: 1, output: 1, cost: 2 } });
  each(world, spender, 20);
  const spent = await world.crew(["run", "-w", "w", "--budget", "1"]);
  expect(spent).toEqual({ code: 3, output: expect.not.stringContaining("failed") });

  each(world, world.role(call("give_up", { reason: "No." })), 12, { concurrency: 1 });
  expect((await world.crew(["run", "-w", "w"])).output).toContain(
    "2 items did not begin, because 10 had failed in a row.",
  );
});
