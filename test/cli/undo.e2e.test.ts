import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { shell } from "../support/steps.ts";
import { createWorld, gate, until } from "../support/world.ts";

let world;
afterEach(() => world.close());
const has = (path) => existsSync(join(world.workspace, path));

test("in Cline, a run in a dirty checkout ends with its diffstat, and diff, undo and redo know only its changes", async () => {
  world = await createWorld({ install: false });
  world.write("a.txt", "mine\n\n\nold\n");
  world.write("back.txt", "same\n");
  world.git("add", "a.txt");
  const edit = (path, old_text, new_text) => call("editor", { path: join(world.workspace, path), old_text, new_text });
  const thinking = gate(shell("echo made > made.txt; echo same > back.txt"));
  const builder = world.role(edit("a.txt", "old", "new"), edit("back.txt", "same", "other"), thinking, "Done.");
  const helper = world.role(shell("echo apart > apart.txt"), "Done.");
  const steps = {
    build: { preset: "anvil", task: builder.task },
    apart: { preset: "anvil", task: helper.task, isolation: "worktree" },
  };
  world.workflow("w", { steps });
  const running = world.crew(["run", "-w", "w", "--json"]);
  await until(() => builder.requests.length === 3);
  world.write("a.txt", "mine too\n\n\nnew\n");
  expect(await world.crew(["undo"])).toEqual({ code: 1, output: expect.stringContaining("is still at work") });
  thinking.open();

  const { stdout, output } = await running;
  const { sessionId: id, filesChanged, diffstat, nextCommands } = JSON.parse(stdout);
  expect([filesChanged.sort(), diffstat[0]]).toEqual([["a.txt", "apart.txt", "made.txt"], "3 files changed, +3 -1"]);
  expect(nextCommands).toEqual([`crew diff ${id}`, `crew undo ${id}`]);
  expect(output).toContain(`  made.txt | +1 -0 (added)\n3 files changed, +3 -1\nTo see the changes: crew diff ${id}\n`);
  expect((await world.crew(["diff"])).stdout.match(/^[-+]\w.*/gm)).toEqual(["-old", "+new", "+apart", "+made"]);
  expect((await world.crew(["diff", "apart", "--stat"])).stdout).toContain("1 file changed");

  const asAgent = await world.crew(["undo"], { env: { CLINE_ACTIVE: "true" } });
  expect(asAgent).toEqual({ code: 1, output: expect.stringContaining("Only the user can undo") });
  expect(await world.crew(["undo"])).toEqual({ code: 0, output: expect.stringContaining(`crew undo --redo ${id}`) });
  expect([world.read("a.txt"), world.git("show", ":a.txt").trim()]).toEqual(["mine too\n\n\nold\n", "mine\n\n\nold"]);
  expect([has("made.txt"), has("apart.txt")]).toEqual([false, false]);
  expect((await world.crew(["status"])).output.match(/undone/g)).toHaveLength(3);
  expect((await world.crew(["undo", "--redo"])).code).toBe(0);
  expect([world.read("a.txt"), has("made.txt"), has("apart.txt")]).toEqual(["mine too\n\n\nnew\n", true, true]);
});

test("a run that is killed in a command can be undone, is not resumed so, and is forgotten by clean", async () => {
  world = await createFakeWorld();
  world.workflow("w", {
    steps: { only: { preset: "anvil", task: world.role(shell("echo x > half; sleep 60")).task } },
  });
  const running = world.crew(["run", "-w", "w"]);
  await until(() => has("half"));
  running.child.kill("SIGKILL");
  await running;
  world.write("later", "the user's");
  expect((await world.crew(["undo"])).output).toContain("  half | +0 -1 (deleted)\n1 file changed");
  expect([has("half"), has("later")]).toEqual([false, true]);
  expect(await world.crew(["run", "--resume"])).toEqual({ code: 1, output: expect.stringContaining("undo --redo") });
  await world.crew(["clean", "--older-than", "0"]);
  const left = readdirSync(join(world.workspace, ".git/crew/record/objects"), { recursive: true });
  expect(left.sort()).toEqual(["info", "pack"]);
});

test("discard --all shows what would go, and needs a yes", async () => {
  world = await createFakeWorld();
  const parent = await (await startHost(world)).session();
  const leave = (name) =>
    parent.run({ preset: "anvil", isolation: "worktree", task: world.role(shell(`echo x > ${name}`), "Done.").task });
  const folders = [(await leave("one")).worktree, (await leave("two")).worktree];
  const asked = await world.crew(["discard", "--all"]);
  expect(asked).toEqual({ code: 1, output: expect.stringMatching(/two \| \+1.*one \| \+1.*Pass --yes/s) });
  expect(folders.map(existsSync)).toEqual([true, true]);
  expect((await world.crew(["discard"])).code).toBe(2);
  expect((await world.crew(["discard", "--all", "--yes"])).code).toBe(0);
  expect(folders.map(existsSync)).toEqual([false, false]);
});
