import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { busywork, gate, toolNames, until } from "../support/world.ts";

let world, host, parent;
beforeAll(async () => {
  world = await createFakeWorld();
  host = await startHost(world);
});
beforeEach(async () => {
  world.settings({});
  parent = await host.session();
});
afterAll(() => world.close());

const start = (role, input) => parent.start({ task: role.task, notifyParent: false, ...input });
const run = async (role, input) => parent.wait(await start(role, input));
const message = (sessionId, prompt, input) => parent.call("message_subagent", { sessionId, prompt, ...input });
const exists = (path) => existsSync(join(world.workspace, path));

describe("the queue", () => {
  test("sixteen run at once and the rest queue", async () => {
    const reply = gate("ok");
    const child = world.role(reply);
    const input = { task: child.task, notifyParent: false };
    const started = await parent.calls(
      Array.from({ length: 18 }, (_, i) => ({ tool: "start_subagent", input: { ...input, label: `n${i}` } })),
    );
    await until(() => child.requests.length === 16);
    const { runs } = await parent.call("get_subagent");
    expect(runs.slice(0, 18).map(({ status }) => status)).toEqual([
      ...Array(2).fill("queued"),
      ...Array(16).fill("running"),
    ]);
    reply.open();
    const { results } = await parent.call("wait_subagents");
    expect(results.map(({ sessionId }) => sessionId).sort()).toEqual(started.map(({ sessionId }) => sessionId).sort());
    expect(results.every(({ status }) => status === "completed")).toBe(true);
  });

  test("a queued child stops without ever starting", async () => {
    world.settings({ concurrency: 1 });
    const reply = gate("ok");
    const [first, second] = [world.role(reply), world.role("never")];
    const running = await start(first);
    const queued = await start(second);
    expect((await parent.call("stop_subagent", { sessionId: queued })).status).toBe("stopped");
    reply.open();
    await parent.wait(running);
    expect(second.requests).toEqual([]);
  });
});

describe("limits", () => {
  const wasWarned = (request) => request.prompts.at(-1).includes("Wrap up now");

  test.each([
    ["maxIterations", 3, 3],
    ["maxTokens", 500, 5],
    ["maxCost", 0.35, 4],
  ])("%s: warned near it, stopped within one request of it, with the partial work", async (name, limit, requests) => {
    const child = world.role(busywork({ usage: { input: 100, output: 10, cost: 0.1 } }));
    const result = await run(child, { [name]: limit });
    expect(result).toMatchObject({
      status: "limit_reached",
      reason: expect.stringContaining(name),
      tokens: 110 * requests,
    });
    expect(result.text).toMatch(new RegExp(`Step 1 done.*Step ${requests} done`, "s"));
    expect(child.requests.map(wasWarned)).toEqual([...Array(requests - 1).fill(false), true]);
  });

  test("settings are ceilings over the call and the preset, and a spent budget stays spent until it is raised", async () => {
    world.settings({ limits: { maxIterations: 3 } });
    world.preset("greedy", { maxIterations: 50 });
    const child = world.role(busywork());
    expect((await run(child, { preset: "greedy" })).notes).toContainEqual(expect.stringContaining("held to 3"));
    expect(child.requests).toHaveLength(3);

    const modest = world.role(busywork());
    const { sessionId } = await run(modest, { preset: "greedy", maxIterations: 1 });
    expect((await message(sessionId, "More.")).error).toMatch(/maxIterations \(1 used of 1\) is spent/);
    await message(sessionId, "More.", { maxIterations: 99, notifyParent: false });
    expect((await parent.wait(sessionId)).status).toBe("limit_reached");
    expect(modest.requests).toHaveLength(3);
  });

  test("a child that repeats a call is warned, then stopped, and says why", async () => {
    const child = world.role(call("get_skill", { name: "debugging" }));
    expect(await run(child)).toMatchObject({
      status: "limit_reached",
      reason: expect.stringMatching(/repeating.*get_skill/),
    });
    expect(child.requests).toHaveLength(5);
    expect(child.requests[3].prompts.at(-1)).toContain("same call");
  });
});

describe("nesting", () => {
  test("a descendant has no more access than its parent, and spends its parent's budget", async () => {
    world.preset("scout-lead", { subagents: true, tools: ["read_files"] });
    const worker = world.role(busywork());
    const top = world.role(
      call("start_subagent", { task: worker.task, preset: "anvil" }),
      call("wait_subagents"),
      "Never said.",
    );
    expect((await run(top, { preset: "scout-lead", maxTokens: 1000 })).status).toBe("limit_reached");
    expect(worker.requests.length + top.requests.length).toBeLessThanOrEqual(11);
    expect(toolNames(worker.requests[0]).filter((name) => /editor|commands/.test(name))).toEqual([]);
  });

  test("a plan-mode message also disarms the child's running descendants", async () => {
    world.preset("lead", { subagents: true });
    const reply = gate({
      calls: [
        { tool: "editor", input: { path: join(world.workspace, "late"), new_text: "x" } },
        { tool: "run_commands", input: { commands: ["touch late"] } },
      ],
    });
    const worker = world.role(reply, "ok");
    const lead = world.role(call("start_subagent", { task: worker.task, preset: "anvil" }), "Waiting.");
    const sessionId = await parent.start({ task: lead.task, preset: "lead", notifyParent: false });
    await until(() => worker.requests.length === 1);
    const planner = await host.session({ config: { mode: "plan" } });
    await planner.call("message_subagent", { sessionId, prompt: "Only plan.", notifyParent: false });
    reply.open();
    await parent.wait(sessionId);
    expect([worker.requests.length, existsSync(join(world.workspace, "late"))]).toEqual([2, false]);
  });
});

describe("messages, questions and approvals", () => {
  test("a steer lets a running command finish", async () => {
    const child = world.role(
      call("run_commands", { commands: ["touch began; until [ -e go ]; do sleep 0.05; done; echo finished"] }),
      "ok",
    );
    const sessionId = await parent.start({ task: child.task, preset: "anvil" });
    await until(() => existsSync(join(world.workspace, "began")));
    await parent.call("message_subagent", { sessionId, prompt: "One more thing." });
    world.write("go", "");
    await parent.wait(sessionId);
    expect(child.requests).toHaveLength(2);
    expect(child.lastResult().value[0]).toMatchObject({ success: true, result: expect.stringContaining("finished") });
    expect(child.requests[1].prompts.at(-1)).toContain("One more thing.");
  });

  test("an unanswered question times out, and the child goes on", async () => {
    world.settings({ answerTimeoutSeconds: 0.05 });
    const child = world.role(call("ask_parent", { question: "Anyone?" }), "Assumed.");
    await start(child);
    await until(() => child.requests.length === 2);
    expect(child.lastResult().text).toContain("No answer came");
  });

  test("with nobody there it is denied after the time-out, and told so", async () => {
    world.settings({ approvals: "ask", approvalTimeoutSeconds: 0.05 });
    const child = world.role(call("editor", { path: join(world.workspace, "unseen"), new_text: "x" }), "ok");
    await start(child, { preset: "anvil" });
    await until(() => child.requests.length === 2);
    expect(child.lastResult().text).toContain("nobody approved");
    expect(exists("unseen")).toBe(false);
  });
});

describe("the final reply", () => {
  test("a blank one is asked for again, and never passes for a result", async () => {
    const mended = world.role(" \n", "Found it.");
    expect(await parent.run({ task: mended.task })).toMatchObject({ status: "completed", text: "Found it." });

    const mute = world.role({ ...call("list_skills"), text: "Looking." }, " ", " ", " ");
    expect(await parent.run({ task: mute.task })).toMatchObject({
      status: "failed",
      error: "Its final reply was blank.",
      text: "Looking.",
    });
  });

  test("outputSchema: errors go back to the child, data comes to the parent, and the chances are bounded", async () => {
    const outputSchema = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };
    const mender = world.role("Three.", '{"count":"3"}', 'Here:\n```json\n{"count":3}\n```');
    expect(await run(mender, { outputSchema })).toMatchObject({ status: "completed", data: { count: 3 } });
    expect(mender.requests[0].system).toContain('"required":["count"]');
    expect(mender.requests[2].prompts.at(-1)).toContain("/count must be integer");

    const stubborn = world.role("{}");
    const result = await run(stubborn, { outputSchema });
    expect(result).toMatchObject({
      status: "failed",
      text: "{}",
      error: expect.stringContaining("required property"),
    });
    expect([result.data, stubborn.requests.length]).toEqual([undefined, 3]);
  });
});

test("the parent and its children share one store of handoffs, and another conversation does not", async () => {
  await parent.call("save_handoff", { path: "auth/brief.md", content: "from parent" });
  const first = world.role(
    call("read_handoff", { path: "auth/brief.md" }),
    (r) => call("save_handoff", { path: "auth/recon.md", content: `${r.results[0].value.text} and child` }),
    "ok",
  );
  const second = world.role(call("read_handoff", { path: "auth/recon.md" }), "ok");
  await parent.run({ task: first.task });
  await parent.run({ task: second.task });
  expect(second.lastResult().value.text).toBe("from parent and child");
  expect((await parent.call("read_handoff")).handoffs.map(({ path }) => path)).toEqual([
    "auth/brief.md",
    "auth/recon.md",
  ]);
  expect(
    readFileSync(join(world.dataDir, "plugins/subagents/handoffs", parent.sessionId, "auth/recon.md"), "utf8"),
  ).toBe("from parent and child");
  expect((await (await host.session()).call("read_handoff")).handoffs).toEqual([]);
});
