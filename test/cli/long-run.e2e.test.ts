import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test } from "vitest";
import { detach, keeperOf, stateOf, untilIdle } from "../support/detached.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { shell } from "../support/steps.ts";
import { gate, ROOT, until } from "../support/world.ts";

let world;
beforeEach(async () => {
  world = await createFakeWorld();
});
afterEach(() => world.close());

const statuses = () => world.query("SELECT status FROM runs ORDER BY rowid").map(({ status }) => status);
/** A line of bash in which `crew` is the command. */
const bash = (line) =>
  world.exec("bash", ["-c", `crew() { "${process.execPath}" "${world.crewBin}" "$@"; }; set -o pipefail; ${line}`]);

function start(role, step = {}) {
  world.workflow("w", { steps: { work: { preset: "anvil", task: role.task, ...step } } });
  const run = world.crew(["run", "-w", "w"]);
  let errors = "";
  run.child.stderr.on("data", (text) => (errors += text));
  return Object.assign(run, { says: (text) => until(() => errors.includes(text)) });
}

/** Another process takes a lock, and is suspended while it holds it. */
async function suspendedHolder(script) {
  const holder = spawn(process.execPath, ["--input-type=module", "-e", script], { env: world.env });
  await once(holder.stdout, "data");
  holder.kill("SIGSTOP");
  return holder;
}

test("a ledger that cannot grow interrupts the run with one message, and it resumes once there is room", async () => {
  const reply = gate("Half done.");
  const child = world.role(shell("sleep 971 & echo a > a.txt"), reply, "Done.");
  const run = start(child);
  await until(() => child.requests.length === 2);
  const size = statSync(`${world.ledgerFile}-wal`).size;
  execFileSync("prlimit", ["--pid", String(run.child.pid), `--fsize=${size}`]);
  reply.open();
  const { code, output } = await run;
  expect(code).toBe(1);
  expect(output.match(/disk is full/g).length).toBeLessThanOrEqual(2);
  expect(output).not.toContain("    at ");
  await until(() => world.processes().length === 0);
  const [, id] = /To go on: crew run --resume (\w+)/.exec(output);
  expect(await world.crew(["run", "--resume", id])).toMatchObject({ code: 0 });
  expect(statuses()).toEqual(["completed", "completed"]);
});

test("a detached run that meets a full disk says so at once, and only once, and leaves no process", async () => {
  world.settings({ notify: "cat >> ../told.json" });
  const reply = gate("Half done.");
  const child = world.role(shell("sleep 972 &"), reply, "Done.");
  world.workflow("w", { steps: { work: { preset: "anvil", task: child.task } } });
  const id = await detach(world, ["-w", "w"]);
  await until(() => child.requests.length === 2);
  const { pid } = await stateOf(world, id);
  const size = statSync(`${world.ledgerFile}-wal`).size;
  for (const it of [pid, keeperOf(pid)]) execFileSync("prlimit", ["--pid", String(it), `--fsize=${size}`]);
  reply.open();
  await untilIdle(world);
  const command = `crew run --resume ${id} --detach`;
  const told = { status: "interrupted", summary: expect.stringContaining("disk is full"), command };
  expect(JSON.parse(world.read("../told.json"))).toMatchObject(told);
  expect((await world.crew(["status"])).output).toContain(command);
  expect(JSON.parse(world.read("../told.json"))).toMatchObject(told);
  expect(await world.crew(["run", "--resume", id])).toMatchObject({ code: 0 });
  expect(world.read("../told.json")).toContain('"completed"');
});

test("a closed pipe harms no command, and output that is lost fails one", async () => {
  const child = world.role(shell("seq 5000 > numbers.txt"), "Done.");
  world.workflow("w", { steps: { work: { preset: "anvil", task: child.task } } });
  expect((await bash("crew run -w w 2>&1 | head -1")).code).toBe(0);
  expect(statuses()).toEqual(["completed", "completed"]);

  const lost = { code: 1, output: expect.stringMatching(/^crew: The output is incomplete.*\n$/) };
  const patch = join(world.home, "patch");
  const [half, none, help, unread] = await Promise.all([
    // The limit leaves room for the ledger's own files.
    bash(`truncate -s 4090K ${patch}; ulimit -f 4096; crew diff >> ${patch}`),
    bash("crew status --json > /dev/full"),
    bash("crew --help > /dev/full"),
    bash("crew log work | true"),
  ]);
  expect([half, none, help, unread]).toEqual([lost, lost, lost, { code: 0, output: "" }]);
  expect(statSync(patch).size).toBe(4096 * 1024);
  expect((await bash("crew undo 2>&1 | true")).code).toBe(0);
  expect(existsSync(join(world.workspace, "numbers.txt"))).toBe(false);
});

test("suspended time counts against no limit", async () => {
  world.settings({ limits: { timeoutSeconds: 4 }, commandTimeoutSeconds: 4 });
  const [began, go] = [join(world.home, "began"), join(world.home, "go")];
  const child = world.role(shell(`touch ${began}; until [ -e ${go} ]; do sleep 0.05; done`), "Done.");
  const run = start(child);
  await until(() => existsSync(began));
  run.child.kill("SIGSTOP");
  await sleep(4500);
  run.child.kill("SIGCONT");
  await sleep(200);
  world.write(go, "");
  expect(await run).toMatchObject({ code: 0 });
  expect(child.lastResult().value).toMatchObject([{ success: true }]);
});

test("a run names the suspended process that holds its checkout, and Ctrl-C stops it", async () => {
  const holder = await suspendedHolder(`import { locked } from "${join(ROOT, "src/worktree/lock.ts")}";
    locked("${join(world.workspace, ".git/crew/main.lock")}", () => new Promise(() => setInterval(console.log, 50)));`);
  const run = start(world.role(shell("touch a.txt"), "Done."));
  await run.says(`held by process ${holder.pid}, which is suspended`);
  run.child.kill("SIGINT");
  expect(await run).toMatchObject({ code: 130 });
  expect(statuses()).toEqual(["stopped", "stopped"]);
  expect(existsSync(join(world.workspace, "a.txt"))).toBe(false);
});

test("runs wait for a suspended holder of the ledger: one leaves at Ctrl-C, and the other goes on after it", async () => {
  const reply = gate("Done.");
  const child = world.role(reply);
  const runs = [start(child), start(child)];
  await until(() => child.requests.length === 2);
  const holder = await suspendedHolder(`import { Ledger } from "${join(ROOT, "src/ledger/ledger.ts")}";
    new Ledger({ ledger: "${world.ledgerFile}" }).transaction(() => { for (console.log(); ; ); });`);
  reply.open();
  for (const run of runs)
    await run.says(`Waiting for the ledger. It is held by process ${holder.pid}, which is suspended`);
  runs[0].child.kill("SIGINT");
  await runs[0];
  holder.kill("SIGKILL");
  expect(await runs[1]).toMatchObject({ code: 0 });
  expect(await world.crew(["run", "--resume"])).toMatchObject({ code: 0 });
});
