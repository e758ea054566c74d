import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createFakeWorld } from "../support/fake-world.ts";
import { cwdOf, shell } from "../support/steps.ts";
import { STALL, until } from "../support/world.ts";
import { checkoutAt } from "../worktree/repository.ts";

let world;
let user;
beforeEach(async () => {
  world = await createFakeWorld();
  user = checkoutAt(world.workspace, world.env);
});
afterEach(() => world.close());

const branches = () => user.git("branch", "--format=%(refname:short)").trim().split("\n");
const worktrees = () => user.git("worktree", "list").trim().split("\n").slice(1);
const step = (part, more) => ({ preset: "anvil", task: part.task, ...more });

test("a name that cannot be used is refused before any request, and no change makes no branch", async () => {
  const part = world.role("Nothing to do.");
  world.workflow("w", { steps: { only: step(part) } });
  const run = (name, ...more) => world.crew(["run", "-w", "w", `--branch=${name}`, ...more]);
  user.git("checkout", "-q", "--orphan", "unborn");
  expect(await run("new")).toEqual({ code: 1, output: expect.stringContaining("has no commit yet") });
  user.git("checkout", "-q", "main");
  expect(await run("a..b")).toEqual({ code: 2, output: expect.stringContaining("not a valid name") });
  expect(await run("main/x")).toEqual({ code: 1, output: expect.stringContaining("The branch main already exists") });
  expect((await run("new", "--dry-run")).stdout).toContain("commits on the new branch new");
  expect(part.requests).toEqual([]);

  expect(await run("new")).toEqual({ code: 0, output: expect.stringContaining("the branch new was not made") });
  expect([branches(), worktrees()]).toEqual([["main"], []]);
});

test("a killed run keeps its work, and a resume finishes it from the commit at which it began", async () => {
  user.commit({ a: "a\n" });
  const [first, second] = [world.role(shell("echo 1 > one"), "One."), world.role(STALL, shell("echo 2 > two"), "Two.")];
  world.workflow("w", { steps: { first: step(first), second: step(second, { needs: "first" }) } });
  const run = world.crew(["run", "-w", "w", "--branch", "new"]);
  await until(() => second.requests.length > 0);
  run.child.kill("SIGKILL");
  await run;
  expect((await world.crew(["diff", "--stat"])).stdout).toContain("one | +1 -0");
  user.commit({ later: "" });
  user.git("branch", "new");

  expect((await world.crew(["run", "--resume"])).output).toContain("the name new is taken");
  const { code, output } = await world.crew(["run", "--resume", "--branch", "newer"]);
  expect(code, output).toBe(0);
  expect(user.git("diff", "--name-only", "main~", "newer")).toBe("one\ntwo\n");
  expect(user.git("rev-parse", "newer~")).toBe(user.git("rev-parse", "main~"));
  expect(Object.keys(user.files())).toEqual(["a", "later"]);
});

test("a failed run makes no branch, and is not finished once its work is gone", async () => {
  user.commit({ a: "a\n" });
  const part = world.role(shell("echo 1 > one"), "One.");
  world.workflow("w", { steps: { only: step(part, { check: { run: "false", retries: 0 } }) } });
  expect(await world.crew(["run", "-w", "w", "--branch", "new"])).toMatchObject({ code: 1 });
  const folder = cwdOf(part.requests[0]);
  expect(readdirSync(folder)).toContain("one");

  rmSync(folder, { recursive: true });
  expect((await world.crew(["run", "--resume"])).output).toContain("Its worktree was deleted");
  expect(branches()).toEqual(["main"]);
  expect(existsSync(join(world.workspace, "one"))).toBe(false);
});
