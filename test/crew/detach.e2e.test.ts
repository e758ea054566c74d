// The many cases of detached runs, on the fake Runner. Each starts several processes, so they are not in the fast tier.
import { expect, onTestFinished, test } from "vitest";
import { attempt } from "../../src/system/attempt.ts";
import { call } from "../../src/testing/index.ts";
import { detach, endingsOf, kill, killBoth, killKeeper, stateOf, untilIdle } from "../support/detached.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { connect } from "../support/mcp-client.ts";
import { openTerminal } from "../support/terminal.ts";
import { busywork, gate, STALL, until } from "../support/world.ts";

const shell = (command) => call("run_commands", { commands: [command] });
const statusOf = (world, id) => world.query("SELECT status FROM runs WHERE id = ?", id)[0].status;

async function setUp() {
  const world = await createFakeWorld();
  onTestFinished(() => world.close());
  return world;
}

/** A workflow "w" of two steps, one after the other. */
function twoSteps(world, ...second) {
  const roles = [world.role("first done"), world.role(...second)];
  const steps = { one: { task: roles[0].task }, two: { task: roles[1].task, preset: "anvil", needs: ["one"] } };
  world.workflow("w", { steps });
  return roles;
}

test("a killed process is started again, repeats no finished step, and its follower sees one end", async () => {
  const world = await setUp();
  const [first, second] = twoSteps(world, shell("sleep 5002"), shell("env > env.txt"), "second done");
  expect(await world.crew(["run", "--detach", "-w", "nothing"])).toMatchObject({ code: 1 });
  const id = await detach(world, ["-w", "w"]);
  const attached = world.crew(["attach"]);
  await until(() => world.processes().includes("sleep 5002"));
  await kill((await stateOf(world, id)).pid);

  expect(await attached).toMatchObject({ code: 0, stdout: "second done\n" });
  expect(first.requests).toHaveLength(1);
  expect(second.requests[1].prompts.at(-1)).toContain("Your work was interrupted");
  expect(endingsOf(world, id)).toEqual(["completed"]);
  expect(world.read("env.txt")).not.toContain("CLINE_CREW_DETACHED");
  await untilIdle(world);
  expect(await stateOf(world, id)).not.toHaveProperty("pid");
});

test("restarts are bounded; then, as after a reboot, crew status says how to go on", async () => {
  const world = await setUp();
  const [first, second] = twoSteps(world, STALL);
  world.settings({ notify: "cat >> told.jsonl" });
  const id = await detach(world, ["-w", "w"]);
  for (let kills = 0; kills < 6; kills++) {
    await until(() => second.requests.length > kills);
    const { pid } = await stateOf(world, id);
    // Another keeper takes over, and counts on from there.
    if (kills === 2) await killKeeper(world, pid);
    await kill(pid);
  }
  const gaveUp = await world.crew(["attach", id]);
  expect(gaveUp).toMatchObject({ code: 1, output: expect.stringContaining("Its process ended 6 times") });
  await untilIdle(world);
  // One object: the restarts were no news.
  expect(JSON.parse(world.read("told.jsonl"))).toMatchObject({ status: "interrupted" });

  await detach(world, ["--resume", id]);
  await until(() => second.requests.length === 7);
  const { pid } = await stateOf(world, id);
  await killBoth(pid);
  expect((await world.crew(["status"])).output).toContain(`To go on: crew run --resume ${id} --detach`);

  second.steps.push("second done");
  expect(await world.crew(["run", "--resume", id])).toMatchObject({ code: 0, stdout: "second done\n" });
  expect(await stateOf(world, id)).not.toHaveProperty("detached");
  expect(first.requests).toHaveLength(1);
});

test("a wait keeps its id and is told once, through d and a kill", async () => {
  const world = await setUp();
  world.settings({ approvals: "ask", notify: "cat >> ../told.jsonl" });
  const edit = shell("echo x >> x.txt");
  const builder = world.role(edit, edit, "built");
  const steps = { gate: { approve: "Build it?" }, build: { task: builder.task, preset: "anvil", needs: ["gate"] } };
  world.workflow("w", { steps });
  const waits = (count) =>
    until(() => world.query("SELECT 1 FROM events WHERE type = 'waiting'").length === count && told().length > 0);
  const told = () => (attempt(() => world.read("../told.jsonl")) ?? "").split("\n").filter(Boolean).map(JSON.parse);
  const terminal = openTerminal(world, [world.crewBin, "run", "-w", "w"]);
  await terminal.shows("y approves");
  await waits(1);
  terminal.press("d");
  await waits(2);
  const [{ id, request }] = told();
  await kill((await stateOf(world, id)).pid);
  // A gate takes its answer also while no process has the run.
  expect(await world.crew(["approve", request.id])).toMatchObject({ code: 0 });

  await until(() => told().length === 2);
  await kill((await stateOf(world, id)).pid);
  await until(() => builder.requests.length === 2 && statusOf(world, told()[1].id) === "waiting");
  expect(await world.crew(told()[1].command.split(" ").slice(1))).toMatchObject({ code: 0 });
  await untilIdle(world);
  expect(told().map(({ label, status }) => `${label} ${status}`)).toEqual([
    "w waiting",
    "build waiting",
    "w completed",
  ]);
  expect(world.read("x.txt")).toBe("x\n");
});

test("d detaches a live run, a follower that is ended leaves it alone, and crew stop ends it", async () => {
  const world = await setUp();
  const [first, second] = twoSteps(world, STALL, shell("sleep 5003"));
  const terminal = openTerminal(world, [world.crewBin, "run", "-w", "w"]);
  await until(() => second.requests.length === 1);
  await terminal.shows("d detaches");
  terminal.press("d");
  expect(await terminal.exited).toBe(0);
  expect(terminal.raw()).not.toContain("Its parent");
  const [, id] = /crew attach (\S+)/.exec(terminal.raw());
  await until(() => world.processes().includes("sleep 5003"));

  const follower = openTerminal(world, [world.crewBin, "attach"]);
  await follower.shows("sleep 5003");
  follower.press("\x03");
  expect(await follower.exited).toBe(130);
  expect(await stateOf(world, id)).toMatchObject({ status: "running", detached: true });

  expect((await world.crew(["stop", id])).code).toBe(0);
  await untilIdle(world);
  expect(endingsOf(world, id)).toEqual(["stopped"]);
  expect(first.requests).toHaveLength(1);
});

test("it waits for the user past every time-out, and the time is not counted, nor its parent's", async () => {
  const world = await setUp();
  world.settings({ approvals: "ask", approvalTimeoutSeconds: 0.05, answerTimeoutSeconds: 0.05, detach: true });
  world.preset("boss", { subagents: true });
  const worker = world.role(shell("echo x > x.txt"), "written");
  const boss = world.role(
    call("start_subagent", { task: worker.task, preset: "anvil", label: "worker", detach: true }),
    "waiting",
    call("ask_parent", { question: "Anything else?" }),
    "all done",
  );
  const host = await startHost(world);
  const id = await (await host.session()).start({ task: boss.task, preset: "boss", label: "boss" });
  await host.kill();
  const progressOf = (label) =>
    JSON.parse(world.query("SELECT progress FROM runs WHERE label = ?", label)[0]?.progress ?? "{}");
  await until(() => progressOf("worker").request && progressOf("boss").activity === "waiting for its subagents");
  const [before, since] = [["worker", "boss"].map((label) => progressOf(label).elapsedMs), Date.now()];
  await until(() => Date.now() - since > 2000);
  await world.crew(["approve"]);
  const waited = Date.now() - since;
  await until(() => progressOf("boss").request?.kind === "question");
  const spare = Date.now() - since - waited / 2;
  for (const [index, label] of ["worker", "boss"].entries())
    expect(progressOf(label).elapsedMs - before[index], label).toBeLessThan(spare);
  expect(boss.requests[1].results[0].value.notes.join()).toContain("detach is ignored");

  expect((await world.crew(["status"])).output).toContain(`  | Anything else?\n  crew send ${id} "ANSWER"`);
  await world.crew(["send", id, "No."]);
  expect(await world.crew(["attach", id])).toMatchObject({ code: 0, stdout: expect.stringContaining("all done") });
  expect(boss.lastResult().value.answer).toContain("No.");
  expect(world.read("x.txt")).toBe("x\n");

  boss.steps.push(STALL);
  expect(await world.crew(["send", id, "One more thing.", "--detach"])).toMatchObject({ code: 0, stdout: `${id}\n` });
  await killBoth((await stateOf(world, id)).pid);
  expect((await world.crew(["status"])).output).toContain(`To go on: crew send ${id} "Go on." --detach`);
});

test("detached runs share their conversation's concurrency and budget, and tell a parent that is there", async () => {
  const world = await setUp();
  world.settings({ concurrency: 2, detach: true });
  const parent = await (await startHost(world)).session();
  const replies = [1, 2, 3].map((number) => gate(`result ${number}`));
  const roles = replies.map((reply) => world.role(reply));
  const ids = [];
  for (const { task } of roles) ids.push(await parent.start({ task }));
  await until(() => roles[0].requests.length + roles[1].requests.length === 2);
  expect((await stateOf(world, ids[2])).status).toBe("queued");
  for (const reply of replies) reply.open();
  await untilIdle(world, /detached/);
  expect(ids.map((id) => statusOf(world, id))).toEqual(Array(3).fill("completed"));
  const pushed = () =>
    (
      parent
        .steers()
        .join()
        .match(/result \d/g) ?? []
    ).sort();
  await expect.poll(pushed, { timeout: 45_000 }).toEqual(["result 1", "result 2", "result 3"]);

  // Each request costs 1,000 tokens, so only the fifth may pass the cap.
  world.settings({ conversation: { maxTokens: 4500 } });
  const spender = await (await startHost(world)).session();
  const allStarted = gate();
  const step = (request) => allStarted().then(() => busywork({ usage: { input: 900, output: 100 } })(request));
  const start = (detach) => ({ tool: "start_subagent", input: { task: world.role(step).task, detach } });
  const started = await spender.calls([start(true), start(true), start(true), start(false)]);
  allStarted.open();
  await until(() => started.every(({ sessionId }) => statusOf(world, sessionId) === "limit_reached"));
  expect(world.query("SELECT tokens FROM conversations WHERE id = ?", spender.sessionId)).toEqual([{ tokens: 5000 }]);
  expect((await spender.call("start_subagent", start(true).input)).error).toContain("is spent");
});

test("a run from MCP outlives its server, and the next server gets its result by id", async () => {
  const world = await setUp();
  const reply = gate("late result");
  const first = await connect(world);
  const input = { task: world.role(reply).task, detach: true, workspace: world.workspace };
  const { sessionId } = await first.use("start_subagent", input);
  await first.client.close();
  reply.open();
  const { results } = await (await connect(world)).use("wait_subagents", { sessionIds: [sessionId] });
  expect(results).toMatchObject([{ status: "completed", text: "late result" }]);
});
