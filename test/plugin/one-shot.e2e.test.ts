import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { HAS_SANDBOX } from "../support/sandbox.ts";
import { createWorld, gate, ROOT, STALL, toolNames, until } from "../support/world.ts";

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const finish = (request) =>
  toolNames(request).includes("submit_and_exit")
    ? call("submit_and_exit", { summary: "All finished here.", verified: true })
    : "All finished.";
const lastText = (request) => request.messages.at(-1).text;
const hubIsUp = () => world.processes().some((command) => command.includes("--cline-hub-daemon"));

/** A parent that starts a child and tries to leave at once, but does as it is told. */
function hastyParent(input = {}) {
  const reply = gate("late-result");
  const child = world.role(reply);
  const parent = world.role(call("start_subagent", { task: child.task, ...input }), (request) => {
    if (!lastText(request).includes("Call wait_subagents")) return finish(request);
    setTimeout(reply.open, 500);
    return call("wait_subagents");
  });
  return Object.assign(parent, { child });
}

function expectHeld(parent) {
  expect(parent.requests).toHaveLength(4);
  expect(parent.lastResult().value.results).toMatchObject([{ status: "completed", text: "late-result" }]);
}

test("the default one-shot is held, starts no daemon, and its child stays out of cline history", async () => {
  const parent = hastyParent();
  expect((await world.cline([parent.task])).code).toBe(0);
  expectHeld(parent);
  expect(hubIsUp()).toBe(false);
  const { output } = await world.cline(["history", "--json"]);
  expect(output).toContain(parent.task);
  expect(output).not.toMatch(/"sessionId": ?"crew_/);
});

test("waiting again and again is no loop to Cline; a parent that then will not wait is told twice and let go", async () => {
  const reply = gate("slow-result");
  let hasResult = false;
  const parent = world.role(call("start_subagent", { task: world.role(reply).task }), (request) => {
    if (request.turn === 8) reply.open();
    if (hasResult) return finish(request);
    hasResult = lastText(request).includes("slow-result");
    return hasResult
      ? call("start_subagent", { task: world.role(STALL).task, label: "abandoned" })
      : call("wait_subagents", { timeoutSeconds: 0.1 });
  });
  expect((await world.cline([parent.task])).code).toBe(0);
  expect(hasResult).toBe(true);
  expect(parent.requests.at(-1).results.slice(-3)).toMatchObject([
    { tool: "start_subagent" },
    ...Array(2).fill({ tool: "submit_and_exit", text: expect.stringContaining("Call wait_subagents") }),
  ]);
  expect(world.query("SELECT status FROM runs WHERE label = 'abandoned'")).toEqual([{ status: "interrupted" }]);
  expect(world.processes()).toEqual([]);
});

test("a start and an exit in one reply is held, and so is too brief a wait; a quiet child holds nothing", async () => {
  const reply = gate("slow-result");
  const launch = call("start_subagent", { task: world.role(reply).task }).calls;
  const quiet = call("start_subagent", { task: world.role(STALL).task, notifyParent: false });
  const parent = world.role(
    (request) => ({ calls: [...launch, ...finish(request).calls] }),
    (request) => {
      if (request.turn === 9) reply.open();
      if (lastText(request).includes("slow-result")) return quiet;
      if (!lastText(request).includes("Call wait_subagents")) return finish(request);
      return call("wait_subagents", { timeoutSeconds: request.turn < 9 ? 0 : 60 });
    },
  );
  await world.cline([parent.task]);
  expect(lastText(parent.requests.at(-2))).toContain("slow-result");
  expect(parent.lastResult()).toMatchObject({ tool: "start_subagent", value: { sessionId: expect.any(String) } });
});

test("--act is held, and a reply that also calls a tool is left alone", async () => {
  const parent = hastyParent();
  parent.steps.splice(1, 0, { text: "Meanwhile I will look around.", calls: [{ tool: "list_skills", input: {} }] });
  expect((await world.cline(["--act", parent.task])).code).toBe(0);
  expect(parent.requests.splice(2, 1)[0].results.at(-1).tool).toBe("list_skills");
  expectHeld(parent);
});

test("--zen is held, in the hub", async () => {
  const parent = hastyParent();
  await world.cline(["--zen", parent.task]);
  await until(() => parent.requests.length === 4);
  expect(hubIsUp()).toBe(true);
  expectHeld(parent);
});

test("--plan gets a read-only builder", async () => {
  const parent = hastyParent({ preset: "anvil" });
  await world.cline(["--plan", parent.task]);
  expectHeld(parent);
  expect(toolNames(parent.child.requests[0]).filter((name) => /editor|patch/.test(name))).toEqual([]);
  expect(parent.child.requests[0].system).toContain(
    HAS_SANDBOX ? "on read-only files" : "only plain commands that look",
  );
});

test("the SDK quick start runs, with nothing installed", async () => {
  await world.crew(["uninstall"]);
  const parent = hastyParent();
  const { code, output } = await world.exec(process.execPath, [join(ROOT, "examples/quick-start.mjs"), parent.task]);
  expect({ code, output }).toEqual({ code: 0, output: expect.stringContaining("All finished.") });
  expectHeld(parent);
});
