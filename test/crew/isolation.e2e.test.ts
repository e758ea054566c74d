import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startHost } from "../support/host.ts";
import { cwdOf, shell } from "../support/steps.ts";
import { createWorld, STALL, until } from "../support/world.ts";

let world;
let host;
let parent;
beforeAll(async () => {
  world = await createWorld();
  world.write(".gitignore", "node_modules/\n*.log\n");
  world.write("sub/kept.txt", "kept\n");
  world.git("add", ".");
  world.git("commit", "-qm", "Files");
  host = await startHost(world);
  parent = await host.session();
});
afterAll(() => world.close());

const isolated = (role, options) => ({ preset: "anvil", isolation: "worktree", task: role.task, ...options });
const has = (path) => existsSync(join(world.workspace, path));
const merge = (sessionId, options) => parent.call("merge_subagent", { sessionId, ...options });

test("a child starts from what the parent saw, runs its dependencies, and its work comes back by a merge", async () => {
  world.write("staged.txt", "staged\n");
  world.git("add", "staged.txt");
  world.write("sub/kept.txt", "unstaged\n");
  world.write("untracked.txt", "untracked\n");
  world.write("node_modules/dep/index.js", "console.log('dependency')");
  world.settings({ worktrees: { prepare: "echo prepared > setup.log" } });
  onTestFinished(() => world.settings({}));
  const status = world.git("status", "--short");
  const index = readFileSync(join(world.workspace, ".git/index"));
  const child = world.role(
    shell(`git status --short; cat setup.log; node -e "require('dep')"`),
    shell("echo one > 'né w.txt' && git add 'né w.txt' && git commit -qm Mine 'né w.txt' && echo two >> staged.txt"),
    "Built.",
  );
  const id = await parent.start(isolated(child));
  world.write("later.txt", "after the call\n");
  const result = await parent.wait(id);

  expect(child.requests[1].results[0].value[0].result.trim()).toBe(`${status}prepared\ndependency`);
  expect(result).toMatchObject({
    status: "completed",
    filesChanged: ["né w.txt", "staged.txt"],
    diffstat: ["2 files changed, +2 -0", "né w.txt | +1 -0 (added)", "staged.txt | +1 -0"],
    next: expect.stringContaining("merge_subagent"),
  });
  expect(has("né w.txt")).toBe(false);
  expect((await world.crew(["diff"])).output).toMatch(/\+one\n.*\+two\n/s);

  expect(await merge(id)).toMatchObject({ status: "merged", text: "2 files changed, +2 -0" });
  expect([world.read("né w.txt"), world.read("staged.txt")]).toEqual(["one\n", "staged\ntwo\n"]);
  expect(readFileSync(join(world.workspace, ".git/index"))).toEqual(index);
  expect(existsSync(result.worktree)).toBe(false);
  expect(has("node_modules/dep/index.js")).toBe(true);
  expect((await merge(id)).text).toContain("no changes left");
});

test("unmerged work outlives a stop, a crash and crew clean", async () => {
  const [stopped, crashed] = ["stopped", "crashed"].map((name) => world.role(shell(`echo work > ${name}.txt`), STALL));
  const idle = world.role(STALL);
  const ids = [];
  for (const role of [stopped, crashed, idle]) ids.push(await parent.start(isolated(role)));
  await until(() => stopped.requests.length + crashed.requests.length + idle.requests.length === 5);
  expect((await merge(ids[0])).error).toContain("still at work");
  expect(await parent.call("stop_subagent", { sessionId: ids[0] })).toMatchObject({ filesChanged: ["stopped.txt"] });
  await host.kill();

  const { output } = await world.crew(["clean", "--older-than", "0"]);
  expect(ids.map((id) => output.includes(id))).toEqual([true, true, false]);
  expect(existsSync(cwdOf(idle.requests[0]))).toBe(false);
  expect((await world.crew(["merge"])).output).toContain("There are several");
  expect(await world.crew(["merge", ids[1]])).toMatchObject({ code: 0 });
  expect(world.read("crashed.txt")).toBe("work\n");
  expect((await world.crew(["diff", "--stat"])).output).toBe("stopped.txt | +1 -0 (added)\n1 file changed, +1 -0\n");
  expect(await world.crew(["discard", ids[0]])).toMatchObject({ code: 0 });
  expect([has("stopped.txt"), world.git("worktree", "list").trim().split("\n").length]).toEqual([false, 1]);
});
