import { DatabaseSync } from "node:sqlite";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { shell } from "../support/steps.ts";
import { STALL } from "../support/world.ts";

let world;
beforeEach(async () => {
  world = await createFakeWorld();
});
afterEach(() => world.close());

const FACES = {
  "/crew": (parent, words) => parent.command(`/crew ${words.join(" ")}`),
  crew: async (_, words) => (await world.crew(words)).output,
};

test.each(Object.keys(FACES))("%s stop --all cancels auto-resume, and lets no result wake the parent", async (face) => {
  const parent = await (await startHost(world)).session();
  const [cutOff, working] = [await parent.start({ task: world.role("Done.").task }), world.role(STALL)];
  await parent.wait(cutOff);
  await parent.start({ task: working.task });
  // As a worker leaves a run when Cline ends it for being idle.
  const database = new DatabaseSync(world.ledgerFile);
  database.exec("PRAGMA busy_timeout = 10000");
  database.prepare("UPDATE runs SET status = 'interrupted', auto_resume = 1 WHERE id = ?").run(cutOff);
  database.close();

  await FACES[face](parent, ["stop", "--all"]);
  await expect
    .poll(() => world.query("SELECT status, auto_resume FROM runs ORDER BY rowid"), { timeout: 20_000 })
    .toEqual([
      { status: "interrupted", auto_resume: 0 },
      { status: "stopped", auto_resume: 0 },
    ]);
  expect(world.query("SELECT push FROM notices WHERE state = 'ready'")).toEqual([{ push: 0 }]);
});

test.each(Object.keys(FACES))("%s send continues a subagent that has ended", async (face) => {
  const parent = await (await startHost(world)).session();
  const { sessionId } = await parent.run({ task: world.role("First.", "Second.").task, label: "mapper" });
  await FACES[face](parent, ["send", "mapper", "More."]);
  expect(await parent.wait(sessionId)).toMatchObject({ status: "completed", text: "Second." });
});

test("the start of an id finds a run from another folder, for diff as for log", async () => {
  const parent = await (await startHost(world)).session();
  const { task } = world.role(shell("echo a > a.txt"), "Done.");
  const { sessionId } = await parent.run({ task, preset: "anvil", isolation: "worktree" });
  for (const verb of ["log", "diff"])
    expect((await world.crew([verb, sessionId.slice(5, 11)], { cwd: world.home })).output).toContain("a.txt");
});
