import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { actThenSay, shell } from "../support/steps.ts";
import { createFleet, itemOf, workerOf } from "../support/workers.ts";
import { createWorld, gate, STALL, until } from "../support/world.ts";

let world, fleet, workers;
beforeAll(async () => {
  world = await createWorld({ install: false });
  fleet = await createFleet(world);
  const own = { limits: { maxIterations: 6 } };
  // As Git LFS would, this filter keeps a file's content on the worker.
  const config = world.write(
    join(fleet.folder, "gitconfig"),
    '[core]\nautocrlf = input\n[filter "big"]\nclean = echo pointer\n',
  );
  const env = { GIT_CONFIG_GLOBAL: config };
  workers = await Promise.all(["north", "south"].map((name) => fleet.worker(name, { slots: 2, own, env })));
});
beforeEach(() => fleet.configure());
afterAll(() => world.close());

const step = (role, more) => ({ preset: "anvil", isolation: "worktree", task: role.task, ...more });
const runs = async () => JSON.parse((await world.crew(["status", "--json"])).stdout).runs;

test("workers with no checkout do a sweep on uncommitted work, which is verified, landed and undone here", async () => {
  for (const name of ["a", "b", "c", "d"]) world.write(`${name}.txt`, "old\n");
  world.write("list", "start\n");
  world.write("check.sh", "test -f prepared.tmp && ! grep -l broken *.txt");
  world.write(".gitattributes", "a.txt filter=big\n");
  world.write(".gitignore", "*.tmp\n");
  world.git("add", ".");
  world.git("commit", "-qm", "Files");
  world.write(".git/info/exclude", "made-here\n");
  world.write(join(world.home, ".config/git/ignore"), "made-anywhere\n");
  world.write("draft", "größe, not committed\r\n");
  fleet.configure({ checks: ["sh check.sh"], worktrees: { prepare: "touch prepared.tmp made-here made-anywhere" } });
  world.write("prepared.tmp", "");

  // None may end until all four are at work, which takes both workers.
  const together = gate();
  const begun = new Set();
  const act = async (request) => {
    const [item, said] = [itemOf(request), request.prompts.at(-1)];
    if (said.includes("conflict markers")) return shell("printf 'start\\nboth\\n' > list");
    if (request.turn > 0) return shell(`cat draft > ${item}`);
    if (begun.add(item).size === 4) together.open();
    await together();
    if (item === "d.txt") return shell("echo broken > d.txt");
    return shell(`cat draft > ${item}; ${item === "c.txt" ? "true" : `echo ${item} >> list`}`);
  };
  const each = world.role(actThenSay(act));
  world.workflow("w", { steps: { each: step(each, { foreach: "*.txt", verify: true }) } });

  const { code, output, stdout } = await world.crew(["run", "-w", "w", "--workers", "--json"]);
  expect(code, output).toBe(0);
  const result = JSON.parse(stdout);
  expect([result.verification.verdict, result.tokens]).toEqual(["verified", 110 * each.requests.length]);
  expect(output).toMatch(/2 workers with 4 slots\.\nYour files, with uncommitted and untracked work/);
  expect(["a", "b", "c", "d"].map((name) => world.read(`${name}.txt`))).toEqual(Array(4).fill(world.read("draft")));
  expect(world.read("list")).toBe("start\nboth\n");
  expect(new Set(each.requests.map(workerOf))).toEqual(new Set(["north", "south"]));
  expect(fleet.refs()).toBe("");
  for (const { home } of workers)
    expect(
      readdirSync(join(home.dataDir, "plugins/subagents/worktrees")).filter((it) => !it.endsWith(".spares")),
    ).toEqual([]);

  const sent = world.git("-C", fleet.settings.gitRemote, "cat-file", "--batch-all-objects", "--batch");
  expect(sent).toContain("100644 draft\0");
  expect(sent).not.toContain("100644 made-");

  const last = (await runs()).find(({ label }) => label === "each: d.txt");
  expect(last).toMatchObject({ status: "completed", worker: expect.stringMatching(/north|south/) });
  const log = (await world.crew(["log", last.id])).stdout;
  expect(log).toMatch(new RegExp(`echo broken.*cat draft.*on ${last.worker}`, "s"));

  const ids = JSON.parse(fleet.server.command("workflow", "list", "-o", "json", "-q", "WorkflowType='crewJob'"));
  const histories = ids.map(({ execution }) =>
    fleet.server.command("workflow", "show", "-w", execution.workflowId, "--detailed"),
  );
  expect(histories.join()).toContain("refs/crew/jobs/");
  expect(histories.join()).not.toMatch(/key-of-|größe|Play role/);

  expect((await world.crew(["undo"])).code).toBe(0);
  expect(world.git("status", "--short")).toBe("?? draft\n");
  world.git("fsck", "--strict");
});

test("a job shows its transcript as it works, a stop brings its work back, and a resume goes on from there", async () => {
  const child = world.role(shell("echo half > half"), STALL, shell("cat half > whole"), "Done.");
  world.workflow("w", { steps: { one: step(child) } });
  const run = world.crew(["run", "-w", "w", "--workers"]);
  await until(() => child.requests.length === 2);
  await until(() => world.query("SELECT 1 FROM messages WHERE instr(body, 'echo half')").length > 0);
  await until(
    () => JSON.parse(world.query("SELECT progress FROM runs ORDER BY rowid DESC")[0].progress).iterations === 2,
  );
  expect((await world.crew(["status"])).stdout).toMatch(/running .* on (north|south): thinking/);
  expect((await world.crew(["send", "one", "Mind the gap."])).code).toBe(0);

  expect((await world.crew(["stop", "--all"])).code).toBe(0);
  await run;
  expect([child.requests[1].signal.aborted, fleet.refs()]).toEqual([true, ""]);
  expect((await world.crew(["diff", "one"])).stdout).toContain("+half");

  const { code, output } = await world.crew(["run", "--resume"]);
  expect(code, output).toBe(0);
  expect([world.read("whole"), child.requests.length]).toEqual(["half\n", 4]);
  expect(child.requests[2].prompts.at(-1)).toContain("Mind the gap.");
  expect(child.requests.every(workerOf)).toBe(true);
});

test("the worker's guard and ceilings hold, and handoffs come back", async () => {
  const child = world.role(
    shell("git stash"),
    call("save_handoff", { path: "found.md", content: "A finding." }),
    (request) => shell(`echo ${request.turn}`),
  );
  world.workflow("w", { steps: { one: step(child) } });
  const { code, output } = await world.crew(["run", "-w", "w", "--workers"]);
  expect([code, child.requests.length]).toEqual([1, 6]);
  expect(output).toMatch(/On (north|south): It reached its limit on requests of 6/);
  expect(child.requests[1].results[0].text).toContain("shares the stash");
  const [{ conversation, tokens }] = world.query("SELECT conversation, tokens FROM runs ORDER BY rowid DESC");
  expect(tokens).toBe(6 * 110);
  expect(readFileSync(join(world.dataDir, "plugins/subagents/handoffs", conversation, "found.md"), "utf8")).toBe(
    "A finding.",
  );
});
