import { pathToFileURL } from "node:url";
import { afterEach, beforeEach, expect, inject, test, vi } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { actThenSay, shell } from "../support/steps.ts";
import { STALL } from "../support/world.ts";

const { openCrew } = await import(pathToFileURL(`${inject("fakeFolder")}/index.mjs`).href);
const MARKS = ["CLINE_CREW_CHILD_OF", "CLINE_CONNECTOR_CLI_LAUNCH", "CLINE_ACTIVE"];

let world, crew;
const open = () => openCrew({ cwd: world.workspace, env: world.env });
const reaches = (run, status) => expect.poll(async () => (await run.status()).status, { timeout: 20_000 }).toBe(status);

beforeEach(async () => {
  for (const mark of MARKS) vi.stubEnv(mark, "");
  world = await createFakeWorld();
  crew = await open();
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await crew.close();
  await world.close();
});

test("a result is plain data with the whole text, and an ended subagent goes on", async () => {
  const long = Array.from({ length: 4000 }, (_, index) => `line ${index}`).join("\n");
  const run = await crew.start({ task: world.role(long, "Again.").task, label: "mapper" });
  const types = (await Array.fromAsync(run.events())).map(({ type }) => type);
  expect([types[0], types.at(-1)]).toEqual(["queued", "completed"]);
  const result = await run.result();
  expect(result).toMatchObject({ id: run.id, status: "completed", text: long, kind: "subagent" });
  expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  await (await crew.get("mapper")).send("Once more.");
  expect((await run.result()).text).toBe("Again.");
});

test("it answers a question and an approval, then shows and merges the work", async () => {
  world.settings({ approvals: "ask" });
  const child = world.role(call("ask_parent", { question: "Which?" }), shell("echo a > a.txt"), "Done.");
  const run = await crew.start({ task: child.task, preset: "anvil", isolation: "worktree" });
  for await (const { type } of run.events()) {
    const { request } = type === "waiting" ? await run.status() : {};
    if (request?.kind === "question") await run.send("Blue.");
    if (request?.kind !== "approval") continue;
    await expect(run.approve("another")).rejects.toThrow("no longer waiting");
    await run.approve(request.id);
  }
  expect(await run.diff()).toContain("+a");
  expect(await run.merge()).toMatchObject({ outcome: "merged" });
  expect(world.read("a.txt")).toBe("a\n");
});

test("it runs a workflow, and reaches, stops and awaits that of another process", async () => {
  world.workflow("quick", { steps: { only: { task: world.role("Quick.").task } } });
  expect(await (await crew.runWorkflow({ name: "quick" })).result()).toMatchObject({ text: "Quick." });
  const slow = world.role(STALL);
  world.workflow("slow", { steps: { only: { task: slow.task } } });
  const command = world.crew(["run", "-w", "slow"]);
  await expect.poll(() => crew.list({ status: "running" }), { timeout: 20_000 }).toHaveLength(2);
  await expect.poll(() => slow.requests, { timeout: 20_000 }).toHaveLength(1);
  const run = await crew.get("slow");
  const result = run.result();
  await run.stop();
  expect((await result).status).toBe("stopped");
  await command;
  slow.steps.push("Went on.");
  await run.send("Go on.");
  expect(await run.result()).toMatchObject({ status: "completed", text: "Went on." });
});

test("close interrupts its runs, settles their waits and refuses further calls", async () => {
  const run = await crew.start({ task: world.role(STALL).task });
  await reaches(run, "running");
  const result = run.result();
  await crew.close();
  expect((await result).status).toBe("interrupted");
  await expect(run.status()).rejects.toThrow("closed");
});

test("bad input is named, and starts nothing", async () => {
  await expect(openCrew()).rejects.toThrow("Invalid input for openCrew");
  await expect(openCrew({ cwd: `${world.workspace}/gone` })).rejects.toThrow("cwd is not a folder");
  await expect(crew.start({ task: " " })).rejects.toThrow(/start: .*task/);
  await expect(crew.start({ task: "x", maxCost: -1 })).rejects.toThrow("maxCost");
  await expect(crew.start({ task: "x", check: { command: "true" } })).rejects.toThrow("check");
  await expect(crew.runWorkflow({ name: "nope" })).rejects.toThrow("nope");
  await expect(crew.list({ status: "done" })).rejects.toThrow("status");
  await expect(crew.get("nobody")).rejects.toThrow('no run "nobody"');
  expect(await crew.list()).toEqual([]);
});

test.each(MARKS)("under %s a program reads runs and changes none, whatever env it passes", async (mark) => {
  const { id } = await crew.start({ task: world.role(STALL).task });
  vi.stubEnv(mark, "1");
  const agent = await open();
  const run = await agent.get(id);
  const deeds = [agent.start({ task: "x" }), agent.runWorkflow({ name: "review" }), run.send("x"), run.stop()];
  for (const { reason } of await Promise.allSettled([...deeds, run.approve(), run.deny("x"), run.merge()]))
    expect(reason?.message).toMatch(/^Only the user can/);
  expect(await agent.list()).toHaveLength(1);
  await agent.close();
});

test("a workflow takes attempts, a gate for its plan, and a review's base", async () => {
  const builder = world.role(actThenSay(() => shell("echo a > a.txt")));
  const steps = {
    plan: { task: world.role("The plan.").task },
    build: { preset: "anvil", task: builder.task, needs: "plan" },
  };
  world.workflow("w", { steps });
  const run = await crew.runWorkflow({ name: "w", attempts: 2, approvePlan: true });
  await reaches(run, "waiting");
  expect(builder.requests).toEqual([]);
  await run.approve();
  expect(await run.result()).toMatchObject({ status: "completed", text: expect.stringContaining("of 2 was chosen") });
  await expect(crew.runWorkflow({ name: "review", attempts: 1, base: "absent" })).rejects.toThrow('"absent" is not in');
});
