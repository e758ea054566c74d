import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { shell } from "../support/steps.ts";
import { openTerminal } from "../support/terminal.ts";
import { createWorld, STALL, until } from "../support/world.ts";

let world, file, notify;
beforeAll(async () => {
  world = await createWorld();
  file = join(world.home, "told.jsonl");
  notify = `cat >> ${file}`;
});
afterAll(() => world.close());
beforeEach(() => rmSync(file, { force: true }));

const told = () =>
  existsSync(file) ? readFileSync(file, "utf8").trim().split("\n").filter(Boolean).map(JSON.parse) : [];
const bells = (terminal) => terminal.raw().split("\x07").length - 1;

test("in a terminal, keys answer an edit, a command and a gate, and each wait and the end is told once", async () => {
  world.settings({ approvals: "ask", notify, checks: [] });
  const path = world.write("a.txt", "keep\nold\n");
  const builder = world.role(
    call("editor", { path, old_text: "keep\nold\n", new_text: "keep\nnew\x1b[2J\n" }),
    shell("touch unwanted.txt"),
    shell("touch unasked.txt"),
    "Built.",
  );
  world.workflow("job", {
    steps: { build: { preset: "anvil", task: builder.task }, ship: { needs: "build", approve: "Ship it?" } },
  });
  const terminal = openTerminal(world, [world.crewBin, "run", "-w", "job"]);
  await terminal.shows(/a\.txt\n keep\n-old\n\+new\\u001b\[2J\n.*y approves, n denies/s);
  terminal.press("y");
  await terminal.shows(/touch unwanted\.txt.*y approves/s);
  terminal.press("c");
  await terminal.shows("Deny with a comment");
  terminal.press("Use make, not touchh\x7f.");
  await terminal.shows("Use make, not touch.");
  terminal.press("\r");
  await terminal.shows(/touch unasked\.txt.*y approves/s);
  terminal.press("n");
  await terminal.shows(/Ship it\?.*y approves/s);
  terminal.press("Y");
  expect(await terminal.exited, terminal.screen()).toBe(0);

  expect(world.read("a.txt")).toBe("keep\nnew\x1b[2J\n");
  expect(["unwanted.txt", "unasked.txt"].filter((name) => existsSync(join(world.workspace, name)))).toEqual([]);
  expect(builder.requests.at(-1).prompts.join()).toContain("Use make, not touch.");
  expect(bells(terminal)).toBe(5);
  const waiting = (label, text) => ({
    event: "waiting",
    status: "waiting",
    label,
    summary: expect.stringContaining(text),
  });
  const events = told();
  expect(events).toMatchObject([
    waiting("build", "a.txt"),
    waiting("build", "unwanted"),
    waiting("build", "unasked"),
    waiting("job", "Ship it?"),
    { event: "ended", status: "completed", label: "job", command: `crew diff ${events.at(-1).id}` },
  ]);
  expect(events[0].command).toBe(`crew approve ${events[0].request.id}`);
});

test("crew attach answers another process's run, and Ctrl-C at a prompt still stops one's own", async () => {
  world.settings({ approvals: "ask", checks: [] });
  const builder = world.role(shell("touch first.txt"), shell("touch second.txt"), "Built.");
  world.workflow("two", { steps: { build: { preset: "anvil", task: builder.task } } });
  const host = openTerminal(world, [world.crewBin, "run", "-w", "two"]);
  await host.shows(/touch first\.txt.*y approves/s);
  const guest = openTerminal(world, [world.crewBin, "attach"], { env: { TERM: "dumb" } });
  await guest.shows(/touch first\.txt.*y approves/s);
  guest.press("y");
  await host.shows(/touch second\.txt.*y approves/s);
  host.press("\x03");
  expect([await host.exited, await guest.exited]).toEqual([130, 1]);
  expect(["first.txt", "second.txt"].map((name) => existsSync(join(world.workspace, name)))).toEqual([true, false]);
});

test("in Cline's binary a subagent's end is told once, and its read of a lock file is refused", async () => {
  world.settings({ notify });
  const child = world.role(
    () => call("read_files", { files: [{ path: world.ledgerFile }] }),
    "Found it. API_KEY=sk-abcdefghijklmnopqrstuvwx",
  );
  const parent = world.role(
    call("start_subagent", { task: child.task, label: "look" }),
    call("wait_subagents"),
    call("submit_and_exit", { summary: "All finished here.", verified: true }),
  );
  expect((await world.cline([parent.task])).code).toBe(0);
  await until(() => told().length > 0);
  expect(told()).toMatchObject([{ event: "ended", status: "completed", label: "look", workspace: world.workspace }]);
  expect(told()[0].summary).toMatch(/^Found it\. API_KEY=(?!sk-abc)/);
  expect(child.lastResult().text).toContain("would release that lock");
});

test("trust covers the script that a project's command names", async () => {
  world.settings({});
  world.write(".cline/crew.yaml", "notify: sh tell.sh");
  world.write("tell.sh", "cat");
  expect((await world.crew(["trust", "--yes"])).stdout).toMatch(
    /notify: sh tell\.sh.*Files that they name:\n +tell\.sh/s,
  );
  rmSync(join(world.workspace, ".cline/crew.yaml"));
});

test("whoever finds a run's process dead tells of it once, and a failing command is logged", async () => {
  world.settings({ notify: `${notify}; echo no network >&2; exit 7` });
  const child = world.role(STALL);
  world.workflow("slow", { steps: { wait: { task: child.task } } });
  const run = world.crew(["run", "-w", "slow"]);
  await until(() => child.requests.length > 0);
  run.child.kill("SIGKILL");
  await run;
  const looks = await Promise.all([world.crew(["status"]), world.crew(["status"])]);
  expect(looks.map(({ code }) => code)).toEqual([0, 0]);
  expect(told()).toMatchObject([{ status: "interrupted", command: `crew run --resume ${told()[0].id}` }]);
  expect((await world.crew(["log", "slow"])).stdout).toContain("It ended with exit code 7. no network");
});
