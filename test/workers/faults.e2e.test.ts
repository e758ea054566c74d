import { afterAll, beforeAll, expect, test } from "vitest";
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

test("after the coordinator is killed, a resume collects what finished and joins what has not", async () => {
  const held = { early: gate(paid("Done.")), late: gate(paid("Done.")) };
  const each = world.role(
    actThenSay(
      (it) => paid(shell(`echo x >> ${itemOf(it)}`)),
      (it) => held[itemOf(it)](),
    ),
  );
  const first = start(each, { foreach: ["early", "late"] });
  await until(() => each.requests.length === 4);
  first.child.kill("SIGKILL");
  await first;
  held.early.open();
  await until(() => fleet.refs().includes("report-1"));
  const second = run("--resume");
  await until(() => world.git("status", "--short").includes("early"));
  held.late.open();
  expect([(await completed(second)).cost, each.requests.length]).toEqual([4, 4]);
  expect([world.read("early"), world.read("late")]).toEqual(["x\n", "x\n"]);
});

test("crew stop reaches the jobs of a killed coordinator, and crew clean their refs", async () => {
  const child = world.role(STALL);
  const running = start(child);
  await until(() => child.requests.length === 1);
  running.child.kill("SIGKILL");
  await running;
  expect((await world.crew(["stop", "--all"])).output).toContain("stopped 1 job");
  await until(() => child.requests[0].signal.aborted && fleet.refs().includes("report-1"));
  await world.crew(["clean", "--older-than", "0"]);
  expect(fleet.refs()).toBe("");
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
