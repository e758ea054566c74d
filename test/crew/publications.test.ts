import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { shell } from "../support/steps.ts";

// Every push here goes to a bare repository in the scratch home.
let world, parent;
beforeAll(async () => {
  world = await createFakeWorld();
  world.git("init", "-q", "--bare", join(world.home, "remote.git"));
  world.git("remote", "add", "origin", join(world.home, "remote.git"));
  parent = await (await startHost(world)).session();
});
afterAll(() => world.close());

const push = (branch) => `git push origin HEAD:refs/heads/${branch}`;
const named = (...branches) => branches.map((branch) => ({ kind: "push", command: push(branch) }));

test("a result names its own pushes and those from below, once each, after a follow-up too", async () => {
  world.preset("lead", { subagents: true });
  const below = world.role(shell(push("below")), "Pushed.");
  const lead = world.role(
    shell(push("lead")),
    call("start_subagent", { task: below.task, preset: "anvil" }),
    call("wait_subagents", {}),
    "Done.",
  );
  const first = await parent.run({ task: lead.task, preset: "lead" });
  expect(first.publications).toEqual(named("lead", "below"));
  await parent.call("message_subagent", { sessionId: first.sessionId, prompt: "Anything else?" });
  expect((await parent.wait(first.sessionId)).publications).toEqual(named("lead", "below"));
});

test("a refused push is not named as made, and a held one is left for the user", async () => {
  world.settings({ guard: { ask: ["Publish"] } });
  const child = world.role(shell(`${push("main")} --force`), shell(push("main")), "Done.");
  const result = await parent.run({ task: child.task, preset: "anvil" });
  world.settings({});
  expect(result.publications).toBeUndefined();
  expect(result.notes).toEqual([
    expect.stringMatching(/held `git push origin HEAD:refs\/heads\/main`.*crew guard allow \w{6}/),
  ]);
  expect(world.git("ls-remote", "origin", "main")).toBe("");
});

test("a workflow names those of its subagents and of its commands, even if it fails", async () => {
  const child = world.role(shell(push("agent")), "Done.");
  world.workflow("ship", {
    steps: { work: { preset: "anvil", task: child.task }, ship: { needs: ["work"], run: `${push("step")} && false` } },
  });
  const { stdout, output } = await world.crew(["run", "--workflow", "ship", "--json"]);
  expect(JSON.parse(stdout).publications).toMatchObject([{ ...named("step")[0], failed: true }, ...named("agent")]);
  expect(output).toContain(
    `Pushed, published or deployed:\n- push: ${push("step")} (its command line failed)\n- push: ${push("agent")}`,
  );
});

test("so are those of checks and of prepare, with a workflow's values filled in", async () => {
  world.settings({ worktrees: { prepare: push("prepare") } });
  const check = { run: push("{{input}}") };
  const child = world.role(shell("echo a > a"), "Done.");
  world.workflow("checked", { steps: { work: { preset: "anvil", task: child.task, isolation: "worktree", check } } });
  const { stdout } = await world.crew([
    "run",
    "-w",
    "checked",
    "--json",
    "--check",
    `${push("verify")} || true`,
    "step-check",
  ]);
  world.settings({});
  const commands = new Set(JSON.parse(stdout).publications.map(({ command }) => command));
  expect([...commands].sort()).toEqual(["prepare", "step-check", "verify"].map(push));
});
