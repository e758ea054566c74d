import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createFakeWorld } from "../support/fake-world.ts";
import { actThenSay, shell } from "../support/steps.ts";
import { allBegin, itemOf, sweep } from "../workflow/landing-support.ts";

let world;
beforeEach(async () => {
  world = await createFakeWorld();
});
afterEach(() => world.close());

const run = async (...args) => {
  const { stdout, code, output } = await world.crew(["run", "--json", ...args]);
  return { code, output, ...JSON.parse(stdout) };
};
const writers = (began = async () => {}) =>
  world.role(
    actThenSay(async (request) =>
      request.prompts.length > 1 ? "I cannot mend that." : began().then(() => shell(`echo x > ${itemOf(request)}.out`)),
    ),
  );
const landed = (...items) => items.filter((item) => existsSync(join(world.workspace, `${item}.out`)));

test("where a sweep keeps an item aside, the verdict is that of the items that landed", async () => {
  sweep(world, writers(allBegin(3)), ["a", "b", "c"], { verify: true });
  const result = await run("-w", "w", "--check", "! test -e a.out -a -e b.out");

  expect(landed("a", "b", "c").join(), result.output).toMatch(/^[ab],c$/);
  world.git("add", "-A");
  expect(result).toMatchObject({
    code: 1,
    verification: {
      verdict: "verified",
      tree: world.git("write-tree").trim(),
      notes: [expect.stringContaining("not merged")],
    },
  });
});

test("a checkout in which nothing has landed does not vouch for work in a worktree", async () => {
  sweep(world, writers(), ["a"], { verify: true, merge: false });
  const result = await run("-w", "w", "--strict", "--check", "true");
  expect(result, result.output).toMatchObject({ code: 1, verification: { verdict: "unverified" } });
});

test("a step's check that fails for an old reason still shows a new failure", async () => {
  const check =
    "! { test -e broken && echo not ok 1 old; test -e a.out -a -e b.out && echo not ok 2 new; } | grep 'not ok'";
  const began = allBegin(2, () => world.write("broken", ""));
  sweep(world, writers(began), ["a", "b"], { check: { run: check, retries: 0 } });
  const { output } = await run("-w", "w");
  expect(landed("a", "b"), output).toHaveLength(1);
});

test("a continued run still answers for the installed package that it edited", async () => {
  world.write(".gitignore", "node_modules\n");
  world.write("node_modules/runner/run.sh", "false\n");
  const child = world.role(shell("echo true > node_modules/runner/run.sh"), "Done.", "It is needed.", "Done.", "Yes.");
  world.workflow("w", { steps: { build: { preset: "anvil", verify: true, task: child.task } } });
  const first = await run("-w", "w", "--check", "sh node_modules/runner/run.sh");
  const second = await run("--continue", "Go on");
  expect([first.verification.verdict, second.verification.verdict], second.output).toEqual([
    "tests_changed",
    "tests_changed",
  ]);
});
