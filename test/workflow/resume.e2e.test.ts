import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { shell } from "../support/steps.ts";
import { createWorld, until } from "../support/world.ts";

let world;
beforeEach(async () => {
  world = await createWorld({ install: false });
});
afterEach(() => world.close());

test("a child killed in mid-step goes on from its history, and its check dies with the run", async () => {
  const first = world.role("First.");
  const second = world.role(shell("echo x >> made.txt"), "Made.");
  const check = "test -e ../passes || { touch ../checking; sleep 987; }";
  world.workflow("w", {
    steps: { first: { task: first.task }, second: { preset: "anvil", needs: "first", task: second.task, check } },
  });
  const run = world.crew(["run", "-w", "w"]);
  await until(() => existsSync(join(world.workspace, "../checking")));
  expect((await world.crew(["run", "--resume"])).output).toContain("still running in another process");
  run.child.kill("SIGKILL");
  await until(() => world.processes().length === 0);

  world.write("../passes", "");
  expect(await world.crew(["run", "--resume"])).toMatchObject({ code: 0 });
  expect(first.requests).toHaveLength(1);
  expect(second.requests.at(-1).results).toHaveLength(1);
  expect(world.read("made.txt")).toBe("x\n");
});
