import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { cwdOf, shell } from "../support/steps.ts";
import { createWorld, gate, STALL, until } from "../support/world.ts";

let world;
async function enter(create = createFakeWorld) {
  world = await create();
  world.write(".gitignore", "lib/\nnode_modules/\ndist/\n*.log\n*.bin\n");
  world.git("add", ".");
  world.git("commit", "-qm", "Files");
}
afterEach(() => world.close());

const isolated = ({ task }) => ({ preset: "anvil", isolation: "worktree", task });
const has = (path) => existsSync(join(world.workspace, path));
const WRITE = shell("echo work > work.txt");

test("a worktree that is deleted at work or after it never reads as merged, and the child redoes its work", async () => {
  await enter(createWorld);
  const parent = await (await startHost(world)).session();
  const late = gate();
  const rewrite = async (request) => {
    await late();
    return call("editor", { path: join(cwdOf(request), "late.txt"), new_text: "late\n" });
  };
  const child = world.role(WRITE, rewrite, "Done.", WRITE, "Redone.", WRITE, "Redone again.");
  const sessionId = await parent.start(isolated(child));
  await until(() => child.requests.length === 2);
  const path = cwdOf(child.requests[0]);
  rmSync(path, { recursive: true });
  late.open();
  expect(await parent.wait(sessionId)).toMatchObject({ text: "Redone.", filesChanged: ["work.txt"] });
  const remains = child.requests[3].prompts.at(-1).match(/worktree was deleted.* is in (\S+)\./)[1];
  expect(readdirSync(remains)).toEqual(["late.txt"]);

  world.git("worktree", "remove", "--force", path);
  expect(await world.crew(["merge", sessionId])).toEqual({ code: 1, output: expect.stringContaining("was deleted") });
  expect((await parent.call("merge_subagent", { sessionId })).error).toContain("was deleted");
  expect(await parent.call("get_subagent", { sessionId })).toMatchObject({ worktree: "lost", filesChanged: [] });
  await parent.call("message_subagent", { sessionId, prompt: "Again." });
  await parent.wait(sessionId);
  await parent.call("merge_subagent", { sessionId });
  expect(world.git("status", "--short").trim()).toBe("?? work.txt");
});

test("ignored files are named and kept until crew clean, without caches, builds or what prepare made", async () => {
  await enter();
  world.settings({ worktrees: { prepare: "echo x > prepared.log" } });
  const child = world.role(
    shell(
      "mkdir -p src/lib node_modules/dep dist; echo util > src/lib/util.js; echo import > src/main.js; " +
        "touch node_modules/dep/i.js; truncate -s 2M dist/bundle.js; truncate -s 30M data.bin",
    ),
    "Done.",
  );
  const host = await startHost(world);
  const [note] = (await (await host.session()).run(isolated(child))).notes;
  const [, folder] = note.match(/copy them from (\S+): src\/lib\/util\.js\. .*too large.*: data\.bin\.$/);
  await host.kill();
  expect((await world.crew(["merge"])).output).toContain(note);
  expect(readdirSync(folder, { recursive: true })).toEqual(["src", "src/lib", "src/lib/util.js"]);
  expect([readFileSync(join(folder, "src/lib/util.js"), "utf8"), has("src/main.js")]).toEqual(["util\n", true]);
  await world.crew(["clean", "--older-than", "0"]);
  expect(existsSync(folder)).toBe(false);
});

test("work follows a renamed repository, and a killed child without changes is not unmerged", async () => {
  await enter();
  const host = await startHost(world);
  const parent = await host.session();
  const wanted = await parent.run(isolated(world.role(WRITE, "Done.")));
  const unwanted = await parent.run(isolated(world.role(WRITE, "Done.")));
  const idle = world.role(STALL);
  await parent.start(isolated(idle));
  await until(() => idle.requests.length === 1);
  await host.kill();
  const cwd = `${world.workspace} 2`;
  renameSync(world.workspace, cwd);

  expect((await world.crew(["merge", wanted.sessionId], { cwd: world.home })).output).toContain("from its new place");
  expect(await world.crew(["discard", unwanted.sessionId], { cwd })).toMatchObject({ code: 0 });
  expect(await world.crew(["merge"], { cwd })).toMatchObject({ code: 0 });
  expect(readFileSync(join(cwd, "work.txt"), "utf8")).toBe("work\n");
  expect((await world.crew(["diff", wanted.sessionId], { cwd })).output).toContain("+work");
});

test("a step's merge is held on another branch, and a resume redoes work whose worktree has gone", async () => {
  await enter();
  const done = gate("Done.");
  const child = world.role(WRITE, done, WRITE, "Redone.");
  world.workflow("w", { steps: { only: isolated(child) } });
  const run = world.crew(["run", "-w", "w"]);
  await until(() => child.requests.length === 2);
  world.git("switch", "-qc", "other");
  done.open();
  expect(await run).toMatchObject({ code: 1, output: expect.stringMatching(/now on the branch other.*--here/s) });
  expect(has("work.txt")).toBe(false);

  world.git("switch", "-q", "-");
  world.git("worktree", "remove", "--force", cwdOf(child.requests[0]));
  expect(await world.crew(["run", "--resume"])).toMatchObject({ code: 0 });
  expect(world.read("work.txt")).toBe("work\n");
});
