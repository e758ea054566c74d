import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { cwdOf, shell } from "../support/steps.ts";
import { createWorld, gate, STALL, until } from "../support/world.ts";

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
const create = (path) => call("editor", { path, new_text: "text\n" });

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

test("the guard keeps its writes inside, and an unchanged worktree is removed", async () => {
  world.preset("apart", { isolation: "worktree" });
  const child = world.role(
    create(join(world.workspace, "escaped.txt")),
    shell(`cd ${world.workspace} && touch escaped.txt`),
    shell("echo x > node_modules/dep/escaped.txt"),
    "Gave up.",
    shell("git stash"),
    "Gave up again.",
  );
  const id = await parent.start({ preset: "apart", task: child.task });
  await parent.wait(id);
  await parent.call("message_subagent", { sessionId: id, prompt: "Try once more." });
  const result = await parent.wait(id);

  expect(child.requests.at(-1).results.map(({ text }) => text)).toEqual(
    Array(4).fill(expect.stringContaining("Blocked")),
  );
  expect([has("escaped.txt"), has("node_modules/dep/escaped.txt")]).toEqual([false, false]);
  expect(result).not.toHaveProperty("worktree");
  expect(existsSync(cwdOf(child.requests[0]))).toBe(false);
  expect(world.git("for-each-ref", "refs/crew")).toBe("");
});

test("a conflict changes nothing and names the files, and the child can be asked to rebase", async () => {
  world.write("both.txt", "base\n");
  const child = world.role(
    shell("echo child > both.txt; echo child > clean.txt"),
    "Edited.",
    shell("grep -q '^<<<<<<<' both.txt && echo 'user and child' > both.txt"),
    "Resolved.",
  );
  const { sessionId: id } = await parent.run(isolated(child, { label: "clash" }));
  world.write("both.txt", "user\n");

  expect(await merge(id)).toMatchObject({ status: "conflict", conflicts: ["both.txt"] });
  expect(await world.crew(["merge", "clash"])).toEqual({ code: 1, output: expect.stringContaining("\n  both.txt\n") });
  expect(await merge(id, { rebase: true })).toMatchObject({ status: "running" });
  expect((await parent.wait(id)).text).toBe("Resolved.");
  expect([world.read("both.txt"), has("clean.txt")]).toEqual(["user\n", false]);
  expect(await world.crew(["merge"])).toMatchObject({ code: 0 });
  expect([world.read("both.txt"), world.read("clean.txt")]).toEqual(["user and child\n", "child\n"]);
});

test("a subfolder maps into the worktree, a plan-mode parent cannot merge, and no git is a clear error", async () => {
  const child = world.role(shell("cat kept.txt > copy.txt"), "Copied.");
  const inSub = await host.session({ config: { cwd: join(world.workspace, "sub") } });
  const { sessionId } = await inSub.run(isolated(child));
  expect(cwdOf(child.requests[0])).toMatch(/worktrees\/crew_\w+\/sub$/);
  const planner = await host.session({ config: { mode: "plan", cwd: join(world.workspace, "sub") } });
  expect((await planner.call("merge_subagent", { sessionId })).error).toContain("plan mode");
  expect(await world.crew(["merge"])).toMatchObject({ code: 0 });
  expect(world.read("sub/copy.txt")).toBe(world.read("sub/kept.txt"));

  const plain = join(world.home, "plain");
  mkdirSync(plain);
  const refused = await parent.call("start_subagent", isolated(child, { workingDirectory: plain }));
  expect(refused.error).toMatch(/plain is not .*git repository/);
});

test("without a worktree, a running sibling's file is refused by its owner's name, until it ends", async () => {
  const path = join(world.workspace, "owned/file.txt");
  const [finish, retry] = [gate("Finished."), gate(shell(`echo mine > ${path}`))];
  const owner = world.role(create(path), shell("cp sub/kept.txt by-command.txt"), finish);
  const ownerId = await parent.start({ preset: "anvil", label: "first-comer", task: owner.task });
  await until(() => owner.requests.length === 3);
  const rival = world.role(
    {
      calls: [create(path), shell("echo x >> by-command.txt"), shell("rm -r owned"), create(`${path}.free`)].flatMap(
        ({ calls }) => calls,
      ),
    },
    retry,
    "Done.",
  );
  const rivalId = await parent.start({ preset: "anvil", task: rival.task });
  await until(() => rival.requests.length === 2);

  const refusal = expect.stringContaining(`belongs to the subagent first-comer (${ownerId})`);
  expect(rival.requests[1].results.map(({ text }) => text)).toEqual([refusal, refusal, refusal, expect.any(String)]);
  expect([world.read("owned/file.txt"), has("owned/file.txt.free")]).toEqual(["text\n", true]);
  finish.open();
  await parent.wait(ownerId);
  retry.open();
  await parent.wait(rivalId);
  expect(world.read("owned/file.txt")).toBe("mine\n");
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
