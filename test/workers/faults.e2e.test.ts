import { readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createFakeWorld } from "../support/fake-world.ts";
import { actThenSay, shell } from "../support/steps.ts";
import { createFleet, itemOf, workerOf } from "../support/workers.ts";
import { gate, STALL, until } from "../support/world.ts";

// The server, git and the workers are real. Their sessions are the fake Runner's, which start faster.
let world, fleet, workers;
beforeAll(async () => {
  world = await createFakeWorld();
  fleet = await createFleet(world);
  const [north, south] = await Promise.all(["north", "south"].map((name) => fleet.worker(name, { slots: 4 })));
  workers = { north, south };
});
afterAll(() => world.close());

const paid = (reply, cost = 1) => ({
  ...(typeof reply === "string" ? { text: reply } : reply),
  usage: { input: 100, output: 10, cost },
});
const run = (...more) => world.crew(["run", "--json", ...more]);
function start(role, step = {}, ...more) {
  world.workflow("w", { steps: { work: { preset: "anvil", isolation: "worktree", task: role.task, ...step } } });
  return run("-w", "w", "--workers", ...more);
}
async function completed(running) {
  const { code, output, stdout } = await running;
  expect(code, output).toBe(0);
  expect(fleet.refs()).toBe("");
  return JSON.parse(stdout);
}
async function killedAfter(running, role, requests) {
  await until(() => role.requests.length === requests);
  running.child.kill("SIGKILL");
  await running;
}

test("jobs pass --budget by one request at most, and a larger one finishes the rest", async () => {
  const each = world.role({ text: "Done.", usage: { input: 50_000, output: 10, cost: 0.45 }, delayMs: 200 });
  const { code, stdout } = await start(each, { foreach: [1, 2, 3, 4, 5, 6, 7, 8] }, "--budget", "1");
  expect([code, JSON.parse(stdout).cost, each.requests.length]).toEqual([3, expect.closeTo(1.35), 3]);
  expect((await completed(run("--resume", "--budget", "100"))).cost).toBeCloseTo(3.6);
});

test("a job that uses up its share gets another, and repeats nothing", async () => {
  const child = world.role(...["a", "b", "c"].map((it) => paid(shell(`echo ${it} >> shares`), 3)), paid("Done.", 0.5));
  expect((await completed(start(child, {}, "--budget", "10"))).cost).toBe(9.5);
  expect([world.read("shares"), child.requests.map(({ turn }) => turn)]).toEqual(["a\nb\nc\n", [0, 1, 2, 3]]);
  expect(child.requests.at(-1).prompts.length).toBeGreaterThan(1);
});

test("the workers' slots let more jobs out than `concurrency`, and no more commands here", async () => {
  fleet.configure({ concurrency: 1 });
  onTestFinished(() => void fleet.configure());
  const together = gate("Done.");
  const each = world.role(together, () => together.open() ?? "Done.");
  const work = { preset: "anvil", isolation: "worktree", task: each.task, foreach: [1, 2] };
  const alone = { run: "mkdir alone && sleep 0.5 && rmdir alone", foreach: [1, 2] };
  world.workflow("w", { steps: { work, alone } });
  await completed(run("-w", "w", "--workers"));
});

test("after the coordinator is killed, a resume collects what finished and joins what has not", async () => {
  const held = { early: gate(paid("Done.")), late: gate(paid("Done.")) };
  const each = world.role(
    actThenSay(
      (it) => paid(shell(`echo x >> ${itemOf(it)}`)),
      (it) => held[itemOf(it)](),
    ),
  );
  await killedAfter(start(each, { foreach: ["early", "late"] }), each, 4);
  held.early.open();
  await until(() => fleet.refs().includes("report-1"));
  const second = run("--resume");
  await until(() => world.git("status", "--short").includes("early"));
  held.late.open();
  expect([(await completed(second)).cost, each.requests.length]).toEqual([4, 4]);
  expect([world.read("early"), world.read("late")]).toEqual(["x\n", "x\n"]);
});

test("crew stop takes back the jobs of a killed coordinator, with their work and their spending", async () => {
  const held = gate(paid(shell("echo half > stopped")));
  const child = world.role(held, STALL);
  await killedAfter(start(child), child, 1);
  held.open();
  await until(() => child.requests.length === 2);
  const [{ id }] = world.query("SELECT id FROM runs ORDER BY rowid DESC");
  expect((await world.crew(["send", id, "Go on here."])).output).toContain("Its job is still with the workers");
  expect((await world.crew(["stop", "--all"])).output).toContain("stopped 1 job");
  expect([child.requests[1].signal.aborted, fleet.refs()]).toEqual([true, ""]);
  expect(world.query("SELECT cost FROM runs WHERE id = ?", id)).toEqual([{ cost: 1 }]);
  expect((await world.crew(["diff", id])).stdout).toContain("+half");
});

test("crew clean removes the refs of a run that was given up", async () => {
  const held = gate("Done.");
  const child = world.role(held);
  await killedAfter(start(child), child, 1);
  held.open();
  await until(() => fleet.refs().includes("report-1"));
  await world.crew(["clean", "--older-than", "0"]);
  expect(fleet.refs()).toBe("");
});

test("--no-workers takes back what is out, and repeats none of it", async () => {
  const held = gate(paid("Done."));
  const finish = (it) => (!workerOf(it) ? paid("Done here.") : itemOf(it) === "whole" ? held() : STALL);
  const each = world.role((it) => (it.turn === 0 ? paid(shell(`echo x >> ${itemOf(it)}`)) : finish(it)));
  await killedAfter(start(each, { foreach: ["whole", "half"] }), each, 4);
  held.open();
  await until(() => fleet.refs().includes("report-1"));
  expect((await completed(run("--resume", "--no-workers"))).cost).toBe(4);
  expect([world.read("whole"), world.read("half"), each.requests.slice(4).map(itemOf)]).toEqual([
    "x\n",
    "x\n",
    ["half"],
  ]);
});

test("--no-workers goes on where the server is gone, and says what it could not count", async () => {
  const late = gate("Done too late.");
  const child = world.role(late, shell("echo here > gone"), "Done.");
  await killedAfter(start(child), child, 1);
  fleet.configure({}, { address: "127.0.0.1:1" });
  onTestFinished(() => void fleet.configure());
  expect((await run("--resume")).output).toContain("add --no-workers");
  const { code, output } = await run("--resume", "--no-workers");
  expect([code, output, world.read("gone")]).toEqual([0, expect.stringContaining("is not counted"), "here\n"]);

  // The worker knows nothing of that, and hands its work in.
  late.open();
  await until(() => fleet.refs().includes("report-1"));
  await world.crew(["clean"]);
  expect(fleet.refs()).toBe("");
});

test("finished work waits for a git remote that is away", async () => {
  const held = gate(paid("Done."));
  const child = world.role(paid(shell("echo x >> away")), held);
  const running = start(child);
  await until(() => child.requests.length === 2);
  const { gitRemote } = fleet.settings;
  renameSync(gitRemote, `${gitRemote}.away`);
  held.open();
  await until(() => world.query("SELECT 1 FROM runs WHERE instr(progress, 'waiting to hand in')").length > 0);
  renameSync(`${gitRemote}.away`, gitRemote);
  expect([(await completed(running)).cost, world.read("away"), child.requests.length]).toEqual([2, "x\n", 2]);
});

test("a server that has lost its database is given the job again, and the first try's spending counts", async () => {
  const child = world.role(
    paid(shell("echo one >> forgot")),
    STALL,
    paid(shell("echo again >> forgot")),
    paid("Done."),
  );
  const running = start(child);
  await until(() => child.requests.length === 2);
  await until(() => world.query("SELECT cost FROM runs ORDER BY rowid DESC")[0].cost === 1);
  await fleet.server.kill();
  for (const name of readdirSync(fleet.folder)) if (name.startsWith("temporal.db")) rmSync(join(fleet.folder, name));
  await fleet.server.start();
  expect([(await completed(running)).cost, world.read("forgot")]).toEqual([3, "again\n"]);
});

test("a restart of the server loses nothing, though it is away for longer than a worker may be", async () => {
  const held = gate(paid(shell("echo two >> restart")));
  const child = world.role(paid(shell("echo one >> restart")), held, paid("Done."));
  const running = start(child);
  await until(() => child.requests.length === 2);
  await fleet.server.kill();
  held.open();
  await until(() => fleet.refs().includes("report-1"));
  await new Promise((resolve) => setTimeout(resolve, fleet.settings.lostAfterSeconds * 500));
  await fleet.server.start();
  expect([(await completed(running)).cost, world.read("restart"), child.requests.length]).toEqual([3, "one\ntwo\n", 3]);
});

test("a suspended worker swallows one further attempt at most, and its work never lands when it wakes", async () => {
  const held = gate(paid("Done."));
  const child = world.role(paid(shell("echo one >> slept")), STALL, paid(shell("echo again >> slept")), held);
  const running = start(child);
  await until(() => child.requests.length === 2);
  const sleeper = workers[workerOf(child.requests[1])];
  const before = sleeper.said().length;
  sleeper.child.kill("SIGSTOP");
  await until(() => child.requests.length === 4).finally(() => sleeper.child.kill("SIGCONT"));
  await until(() => sleeper.said().slice(before).includes("lost touch with the server"));
  held.open();
  expect([(await completed(running)).cost, world.read("slept")]).toEqual([3, "again\n"]);
  const [{ detail }] = world.query("SELECT detail FROM events WHERE type = 'worker' ORDER BY id DESC");
  expect(detail).toMatch(/attempt [23]$/);
});

test.each([
  ["SIGINT", "one\n", 2],
  ["SIGKILL", "again\n", 3],
])("after %s another worker has the job, and all spending counts", async (signal, text, cost) => {
  const redo = signal === "SIGKILL" ? [paid(shell(`echo again >> ${signal}`))] : [];
  const child = world.role(paid(shell(`echo one >> ${signal}`)), STALL, ...redo, paid("Done."));
  const running = start(child);
  await until(() => child.requests.length === 2);
  const name = workerOf(child.requests[1]);
  workers[name].child.kill(signal);
  const result = await completed(running);
  expect([result.cost, world.read(signal)]).toEqual([cost, text]);
  expect(workerOf(child.requests.at(-1))).not.toBe(name);
  expect((await workers[name].done).code).toBe(signal === "SIGINT" ? 0 : null);
  if (signal === "SIGINT") workers[name] = await fleet.worker(name);
});
