import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createFakeWorld } from "../support/fake-world.ts";
import { actThenSay, shell } from "../support/steps.ts";
import { createWorld, until } from "../support/world.ts";
import { allBegin, itemOf, sweep } from "./landing-support.ts";

async function open(create) {
  const world = await create({ install: false });
  onTestFinished(() => world.close());
  return world;
}

const numbers = (count) => Array.from({ length: count }, (_, index) => `${index}`);
const landedIn = ({ workspace }) => readdirSync(workspace).flatMap((name) => name.match(/^\d+(?=\.out$)/) ?? []);
/** Each writes its own file once, and will not mend anything. */
const writers = (world, began = async () => {}) =>
  world.role(
    actThenSay(async (request) => {
      if (request.prompts.length > 1) return "I cannot mend that.";
      await began();
      return shell(`echo x >> ${itemOf(request)}.out`);
    }),
  );
const checkOf = (pairs) => pairs.map(([one, other]) => `! test -e ${one}.out -a -e ${other}.out`).join(" && ");

test("in Cline, an item that breaks a sibling's work or meets the user's edit is kept aside, and the rest land", async () => {
  const world = await open(createWorld);
  // Siblings' first requests wait for one another, so it is their worktrees that show that all have begun.
  const worktrees = () => world.git("worktree", "list").trim().split("\n").length - 1;
  let written;
  const began = () => (written ??= until(() => worktrees() === 4).then(() => world.write("3.out", "user\n")));
  sweep(world, writers(world, began), numbers(4), { check: { run: checkOf([[0, 1]]), retries: 1 } });
  const { code, output } = await world.crew(["run", "-w", "w"]);

  expect(code, output).toBe(1);
  expect(landedIn(world).join()).toMatch(/^[01],2,3$/);
  expect(world.read("3.out")).toBe("user\n");
  expect(output).toMatch(/each, 3: It conflicts with changes made in your checkout.*: 3\.out\./);
  const [, id] = output.match(/each, [01]: The check fails.*\n.*`crew diff (\S+)`/);
  expect((await world.crew(["diff", id])).stdout.match(/^\+\+\+ .*/gm)).toEqual([expect.stringMatching(/[01]\.out/)]);
});

const pair = fc.uniqueArray(fc.nat(7).map(String), { minLength: 2, maxLength: 2 });
const cases = await fc.sample(
  fc.tuple(fc.array(pair, { minLength: 1, maxLength: 3 }), fc.integer({ min: 3, max: 8 })),
  {
    seed: 17,
    numRuns: 2,
    unbiased: true,
  },
);

test.each(cases)("with the pairs %j at concurrency %i and a kill, what lands passes", async (pairs, concurrency) => {
  const world = await open(createFakeWorld);
  sweep(world, writers(world), numbers(8), { concurrency, check: { run: checkOf(pairs), retries: 0 } });
  const first = world.crew(["run", "-w", "w"]);
  await expect.poll(() => landedIn(world).length, { timeout: 60_000, interval: 5 }).toBeGreaterThan(1);
  first.child.kill("SIGKILL");
  await first;
  const { output } = await world.crew(["run", "--resume"]);

  const landed = landedIn(world);
  const passes = (items) => !pairs.some((it) => it.every((item) => items.includes(item)));
  expect(passes(landed), output).toBe(true);
  for (const item of numbers(8)) {
    if (landed.includes(item)) expect(world.read(`${item}.out`)).toBe("x\n");
    else expect([passes([...landed, item]), output]).toEqual([false, expect.stringContaining(`each, ${item}: `)]);
  }
});

test.each([
  [1, 4, 0],
  [2, 8, 2],
])("at concurrency %i, %i items that pass cost at most %i more checks", async (concurrency, count, most) => {
  const world = await open(createFakeWorld);
  const log = join(world.home, "checks");
  sweep(world, writers(world), numbers(count), { concurrency, check: `printf x >> ${log}` });
  expect(await world.crew(["run", "-w", "w"])).toMatchObject({ code: 0 });
  expect(landedIn(world)).toEqual(numbers(count));
  expect(readFileSync(log, "utf8").length - count).toBeLessThanOrEqual(most);
});

test("a check that the starting tree fails is held against nobody, until an item has mended it", async () => {
  const world = await open(createFakeWorld);
  const began = allBegin(3, () => world.write("user.txt", "user\n"));
  sweep(world, writers(world, began), numbers(3), { check: { run: "! test -e user.txt", retries: 0 } });
  expect(await world.crew(["run", "-w", "w"])).toMatchObject({ code: 0 });
  expect(landedIn(world)).toEqual(numbers(3));

  const again = allBegin(2, () => world.write("user.txt", "more\n"));
  const run = "test -e 3.out -o -e 4.out && ! test -e 3.out -a -e 4.out";
  sweep(world, writers(world, again), ["3", "4"], { check: { run, retries: 0 } });
  expect(await world.crew(["run", "-w", "w"])).toMatchObject({ code: 1 });
  expect(landedIn(world)).toHaveLength(4);
});

test("after a kill during a batch's check, clean removes its worktree, and a resume checks with the mended file", async () => {
  const world = await open(createFakeWorld);
  const reached = join(world.home, "reached");
  const child = writers(world, allBegin(2));
  sweep(world, child, numbers(2), { check: `${checkOf([[0, 1]])} || { touch ${reached}; sleep 60; }` });
  const first = world.crew(["run", "-w", "w"]);
  await expect.poll(() => existsSync(reached), { timeout: 60_000 }).toBe(true);
  first.child.kill("SIGKILL");
  await first;
  expect([landedIn(world).length, world.git("worktree", "list")]).toEqual([1, expect.stringContaining("-check")]);
  await world.crew(["clean"]);
  expect(world.git("worktree", "list")).not.toContain("-check");

  sweep(world, child, numbers(2), { check: "true" });
  expect(await world.crew(["run", "--resume"])).toMatchObject({ code: 0 });
  expect([world.read("0.out"), world.read("1.out"), child.requests.length]).toEqual(["x\n", "x\n", 4]);
});
