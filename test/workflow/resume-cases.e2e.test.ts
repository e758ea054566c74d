import { readdirSync } from "node:fs";
import { afterEach, beforeEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { findings, shell } from "../support/steps.ts";
import { STALL, until } from "../support/world.ts";

let world;
beforeEach(async () => {
  world = await createFakeWorld();
});
afterEach(() => world.close());

const statuses = () => world.query("SELECT label, status FROM runs").map(({ label, status }) => `${label} ${status}`);

test("Ctrl-C stops the run and its commands, and says how to go on", async () => {
  const [sleeper, thinker] = [world.role(shell("sleep 986"), "Woke."), world.role(STALL, "Thought.")];
  const last = world.role("Last.");
  world.workflow("w", {
    steps: {
      sleeper: { preset: "anvil", task: sleeper.task },
      thinker: { task: thinker.task },
      last: { needs: "sleeper, thinker", task: last.task },
    },
  });
  const run = world.crew(["run", "-w", "w"]);
  await until(() => thinker.requests.length > 0 && world.processes().includes("sleep 986"));
  run.child.kill("SIGINT");
  const { code, output } = await run;
  expect(code).toBe(130);
  expect(statuses()).toEqual(["w stopped", "sleeper stopped", "thinker stopped"]);
  await until(() => world.processes().length === 0);

  const id = output.match(/crew run --resume (\S+)/)[1];
  expect((await world.crew(["run", "--resume", id.slice(5, 10)])).stdout).toBe("Last.\n");
});

test("a spent budget ends the run with its own code, and a higher one lets it go on", async () => {
  const usage = { input: 100, output: 10, cost: 0.4 };
  const parts = [0, 1, 2].map((index) => world.role({ text: `Reply ${index}.`, usage }));
  const steps = parts.map(({ task }, index) => [`s${index}`, { task, needs: index > 0 ? [`s${index - 1}`] : [] }]);
  world.workflow("w", { steps: Object.fromEntries(steps) });

  const stopped = await world.crew(["run", "-w", "w", "--budget", "$0.50", "--json"]);
  expect(stopped.code).toBe(3);
  expect(JSON.parse(stopped.stdout)).toMatchObject({
    status: "limit_reached",
    cost: 0.8,
    steps: [{ status: "done" }, { status: "done" }, { status: "pending" }],
  });
  // Told to wrap up, it would have passed for finished.
  expect(parts[1].requests[0].prompts.join()).not.toContain("near a limit");
  expect(await world.crew(["run", "--resume"])).toEqual({
    code: 3,
    output: expect.stringContaining("maxCost (0.8 used of 0.5) is spent"),
  });
  expect((await world.crew(["run", "--resume", "--budget", "2"])).stdout).toBe("Reply 2.\n");
  expect(parts.map(({ requests }) => requests.length)).toEqual([1, 1, 1]);
});

test("after a failure only what failed runs again, with the mended file", async () => {
  const each = world.role(({ prompts }) => prompts[0].match(/item: (\w+)/)[1]);
  const [aside, after] = [world.role("Aside."), world.role("After.")];
  const file = (run) => ({
    steps: {
      each: { foreach: ["good", "bad"], task: each.task, check: { run, retries: 1 } },
      aside: { task: aside.task },
      after: { needs: ["each"], task: after.task },
    },
  });
  world.workflow("w", file("echo saw {{item}}; test {{item}} = good"));
  const failed = await world.crew(["run", "-w", "w"]);
  expect(failed.code).toBe(1);
  expect(failed.output).toContain("each, bad: Its check failed 2 times");
  expect(failed.stdout).toContain("each: failed (1 of 2)\naside: done\nafter: pending");
  expect(each.requests.at(-1).prompts.at(-1)).toMatch(/The check failed.*It exited with 1\.\nsaw bad/s);
  expect([each, aside, after].map(({ requests }) => requests.length)).toEqual([3, 1, 0]);

  world.workflow("w", file("test -n {{item}}"));
  expect(await world.crew(["run", "--resume"])).toMatchObject({ code: 0 });
  expect([each, aside, after].map(({ requests }) => requests.length)).toEqual([4, 1, 1]);
  expect(after.requests[0].prompts[0]).toContain("### good\ngood\n\n### bad\nbad");
});

test("a loop gives up after its rounds, and a resume grants them afresh", async () => {
  const build = world.role("Built.");
  const fault = findings({ severity: "critical", title: "Still wrong" });
  const review = world.role(fault, fault, findings({ severity: "minor", title: "A nit" }));
  world.workflow("w", {
    steps: {
      build: { task: build.task },
      review: { needs: ["build"], task: review.task, loop: { to: "build", rounds: 1 } },
    },
  });
  const failed = await world.crew(["run", "-w", "w"]);
  expect(failed).toMatchObject({ code: 1, output: expect.stringContaining("1 finding still open after 1 round") });
  expect(failed.stdout).toContain("[critical] Still wrong");
  expect((await world.crew(["run", "--resume"])).stdout).toBe("## build\nBuilt.\n\n## review\n1. [minor] A nit\n");
  expect([build, review].map(({ requests }) => requests.length)).toEqual([3, 3]);
});

test("an unfinished step starts afresh when its brief was changed, or its work discarded", async () => {
  const [weak, strong] = [world.role({ status: 400 }), world.role(shell("echo half > half.txt"), { status: 400 })];
  const file = (step) => world.workflow("w", { steps: { only: { isolation: "worktree", ...step } } });
  file({ task: weak.task });
  expect(await world.crew(["run", "-w", "w", "Mind the gap."])).toMatchObject({ code: 1 });
  expect(weak.requests[0].prompts[0]).toContain("Mind the gap.");

  file({ task: strong.task, preset: "anvil" });
  expect((await world.crew(["run", "--resume"])).output).toContain("Work that is not merged is kept");
  const [{ id }] = world.query("SELECT run_id AS id FROM workflows");
  const planner = await (await startHost(world)).session({ config: { mode: "plan" } });
  const refused = await planner.call("message_subagent", { sessionId: id, prompt: "Go on." });
  expect(refused.error).toContain("cannot be resumed in plan mode");

  await world.crew(["discard", "only"]);
  strong.steps.push(shell("echo whole > whole.txt"), "Whole.");
  expect((await world.crew(["run", "--resume"])).stdout).toBe("Whole.\n");
  expect(readdirSync(world.workspace).sort()).toEqual([".git", "whole.txt"]);
});

test("a subagent's work that its step left unmerged is named, and merges home in two moves", async () => {
  world.preset("lead", { subagents: true });
  const hand = world.role(shell("echo deep > deep.txt"), "Made.");
  const lead = world.role(call("start_subagent", { preset: "anvil", isolation: "worktree", task: hand.task }), "Led.");
  world.workflow("w", { steps: { lead: { preset: "lead", isolation: "worktree", task: lead.task } } });
  const { unmerged } = JSON.parse((await world.crew(["run", "-w", "w", "--json"])).stdout);
  expect(unmerged).toHaveLength(1);
  expect((await world.crew(["merge"])).output).toContain(`Merged ${unmerged[0]} into the worktree of`);
  await world.crew(["merge"]);
  expect(world.read("deep.txt")).toBe("deep\n");
});

test("a run's effort yields to a step's, and outlasts a resume", async () => {
  const [own, last] = [world.role("Done."), world.role({ status: 400 }, "Done.")];
  world.workflow("w", { steps: { own: { task: own.task, effort: "high" }, last: { task: last.task, needs: "own" } } });
  expect(await world.crew(["run", "-w", "w", "--effort", "lots"])).toMatchObject({
    code: 2,
    output: expect.stringContaining("Use one of: none, minimal, low"),
  });
  expect((await world.crew(["run", "-w", "w", "--effort", "low"])).code).toBe(1);
  expect(await world.crew(["run", "--resume"])).toMatchObject({ code: 0 });
  const effortsOf = ({ requests }) => requests.map(({ body }) => body.reasoning_effort);
  expect([own, last].map(effortsOf)).toEqual([["high"], ["low", "low"]]);
});
