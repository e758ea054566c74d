import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createFakeWorld } from "../support/fake-world.ts";
import { actThenSay, findings, shell } from "../support/steps.ts";
import { ROOT } from "../support/world.ts";

let world;
beforeEach(async () => {
  world = await createFakeWorld();
});
afterEach(() => world.close());

test("kill -9 at every boundary of every step repeats nothing and merges nothing twice", async () => {
  world.write("a.txt", "start\n");
  world.write("b.txt", "start\n");
  const plan = world.role("The plan.");
  const build = world.role(actThenSay(({ prompts }) => shell(`echo more >> ${prompts[0].match(/\w\.txt/)[0]}`)));
  const review = world.role(findings({ severity: "major", title: "Too short" }), findings());
  world.workflow("w", {
    steps: {
      plan: { task: plan.task },
      build: {
        preset: "anvil",
        needs: ["plan"],
        foreach: "*.txt",
        concurrency: 1,
        isolation: "worktree",
        task: build.task,
        check: "grep more {{item}}",
      },
      review: { needs: ["build"], loop: "build", task: review.task },
    },
  });
  const BOUNDARIES = world.write(join(world.home, "boundaries"), "");
  const env = { BOUNDARIES, NODE_OPTIONS: `--import ${join(ROOT, "test/support/kill-at-boundary.js")}` };

  let life = await world.crew(["run", "-w", "w"], { env });
  let kills = 0;
  for (; life.code === null; kills++) life = await world.crew(["run", "--resume"], { env });

  expect(life.code, life.output).toBe(0);
  const boundaries = readFileSync(BOUNDARIES, "utf8").trim().split("\n");
  expect(kills).toBe(boundaries.length);
  // Seven jobs, each killed before and after its start and its end.
  expect(boundaries.filter((boundary) => /started|done/.test(boundary))).toHaveLength(28);
  expect([plan, build, review].map(({ requests }) => requests.length)).toEqual([1, 8, 2]);
  expect([world.read("a.txt"), world.read("b.txt")]).toEqual(Array(2).fill("start\nmore\nmore\n"));
  expect(world.query("SELECT 1 FROM events WHERE type = 'merged'")).toHaveLength(4);
  expect(readdirSync(join(world.dataDir, "plugins/subagents/worktrees"))).toEqual([]);
  expect(world.git("for-each-ref", "refs/crew")).toBe("");
  expect((await world.crew(["run", "--resume"])).output).toContain("no unfinished workflow");
}, 400_000);
