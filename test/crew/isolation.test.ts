import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { cwdOf, shell } from "../support/steps.ts";
import { gate, until } from "../support/world.ts";

let world;
let host;
let parent;
beforeAll(async () => {
  world = await createFakeWorld();
  world.write(".gitignore", "node_modules/\n*.log\n");
  world.write("sub/kept.txt", "kept\n");
  world.git("add", ".");
  world.git("commit", "-qm", "Files");
  world.write("node_modules/dep/index.js", "");
  host = await startHost(world);
  parent = await host.session();
});
afterAll(() => world.close());

const isolated = (role, options) => ({ preset: "anvil", isolation: "worktree", task: role.task, ...options });
const has = (path) => existsSync(join(world.workspace, path));
const merge = (sessionId, options) => parent.call("merge_subagent", { sessionId, ...options });
const create = (path) => call("editor", { path, new_text: "text\n" });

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
  const [, kept] = (await merge(id)).text.match(/Tell the user: .* both\.txt\. .* kept in (.+)/);
  expect(readFileSync(join(kept, "both.txt"), "utf8")).toBe("user\n");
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

test("it may discard its own edits, and not those that it inherited", async () => {
  world.write("sub/yours.txt", "committed\n");
  world.git("add", "sub");
  world.git("commit", "-qm", "Yours");
  world.write("sub/yours.txt", "the user's edit\n");
  world.write("sub/draft.txt", "the user's draft\n");
  const commands = [
    "echo mistake > sub/kept.txt; mkdir made; touch made/a; echo good > good.txt",
    "git checkout -- sub/kept.txt",
    "git clean -fd made",
    "git checkout -- sub/yours.txt",
    "git reset --hard",
    "git clean -fd",
  ];
  const child = world.role(...commands.map((command) => shell(command)), "Done.");
  const result = await parent.run(isolated(child));

  const answers = child.requests.at(-1).results.map(({ text }) => text);
  expect(answers.map((text) => /git-discard/.test(text))).toEqual([false, false, false, true, true, true]);
  expect(answers.join()).not.toContain("stash");
  expect(result.filesChanged).toEqual(["good.txt"]);
  await merge(result.sessionId);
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
