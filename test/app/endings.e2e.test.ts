// What the page and `crew status` say of a run after its end, and as things change later.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { RunControl } from "../../src/app/run-control.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { act } from "../../src/web/actions.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { shell } from "../support/steps.ts";
import { busywork, STALL, until } from "../support/world.ts";

let world, runs;
beforeEach(async () => {
  for (const mark of ["CLINE_CREW_CHILD_OF", "CLINE_CONNECTOR_CLI_LAUNCH", "CLINE_ACTIVE"]) vi.stubEnv(mark, "");
  world = await createFakeWorld();
  const { env, workspace } = world;
  runs = new RunControl({ paths: resolvePaths(env), env, cwd: workspace, workspace }, { workspace });
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await runs.close();
  await world.close();
});

const status = async () => (await world.crew(["status"])).stdout;
const goOn = (text) => world.crew(text.match(/To go on: crew (.*)/)[1].match(/(?<=")\w[^"]*(?=")|[^\s"]+/g));
const isolated = (command) => ({
  preset: "anvil",
  isolation: "worktree",
  merge: false,
  task: world.role(shell(command), "Built.").task,
});

test("the command that status gives after a spent budget works", async () => {
  const { task } = world.role({ text: "Dear.", usage: { input: 1, output: 1, cost: 0.8 } });
  world.workflow("w", { steps: { a: { task }, b: { needs: "a", task: world.role("Cheap.").task } } });
  await world.crew(["run", "-w", "w", "--budget", "0.5"]);
  const said = await status();
  expect(said).toContain("w: It reached its budget of $0.50, with $0.80 used.");
  expect(said).not.toContain("maxCost");
  expect((await goOn(said)).stdout).toBe("Cheap.\n");
  expect(await status()).not.toContain("To go on");
});

test("so does the one for a limit that a parent chose", async () => {
  const parent = await (await startHost(world)).session();
  await parent.run({ task: world.role(busywork(), busywork(), "Done.").task, maxIterations: 2 });
  expect((await goOn(await status())).stdout).toContain("Done.");
});

test("a killed workflow keeps its time, and status names no tool", async () => {
  const thinker = world.role(STALL, "Thought.");
  world.workflow("w", { steps: { a: { task: thinker.task } } });
  const run = world.crew(["run", "-w", "w"]);
  await until(() => thinker.requests.length > 0);
  // Nothing is written to the ledger in this time.
  await sleep(2500);
  const killedAt = Date.now();
  run.child.kill("SIGKILL");
  await run;
  const said = await status();
  expect(said).not.toContain("message_subagent");
  for (const { elapsedMs, createdAt } of runs.here().map((it) => runs.summary(it)))
    expect(elapsedMs).toSatisfy((ms) => ms > 1000 && ms < killedAt + 50 - createdAt);
  expect((await goOn(said)).stdout).toBe("Thought.\n");
});

test("a message waits during a command, is not delivered after a stop, and arrives with the resume", async () => {
  const sleeper = world.role(shell("sleep 985"), "Woke.");
  world.workflow("w", { steps: { a: { preset: "anvil", task: sleeper.task } } });
  const run = world.crew(["run", "-w", "w"]);
  await until(() => world.processes().includes("sleep 985"));
  const [{ id }, board] = [runs.find("a"), await runs.boards()];
  await act(runs, id, { action: "message", text: "Hurry." });
  expect(board.detail(id).sent).toEqual([{ text: "Hurry.", state: "waiting" }]);
  await act(runs, id, { action: "stop" });
  expect((await run).output).not.toContain("failed");
  expect(board.detail(id).sent).toEqual([{ text: "Hurry.", state: "not delivered" }]);
  expect(board.board().scene.flows[0].steps[0].endedBy).toBe("stopped");
  const said = await status();
  expect(said).toMatch(/w +stopped.*\n.*a +stopped.*1 message not delivered/);
  await goOn(said);
  expect(sleeper.requests.at(-1).prompts.at(-1)).toContain("Hurry.");
  expect(board.detail(id).sent).toEqual([{ text: "Hurry.", state: "delivered" }]);
});

test("a workflow's result follows the later merge or discard of its steps, and can then be undone", async () => {
  world.workflow("w", { report: true, steps: { a: isolated("echo a > a.txt"), b: isolated("echo b > b.txt") } });
  expect((await world.crew(["run", "-w", "w"])).stdout).toMatch(/^Nothing was changed.*not merged/s);
  const { id } = runs.find("w");
  await runs.merge("a");
  expect(runs.get(id).progress.notes).toEqual([expect.stringMatching(`worktrees of: ${runs.find("b").id}\\.`)]);
  await runs.discard("b");
  const result = runs.workflowResult(runs.get(id));
  expect(JSON.stringify(result)).not.toMatch(/not merged|Nothing was changed/);
  expect(result).toMatchObject({
    filesChanged: ["a.txt"],
    text: expect.stringContaining("Files changed:\n- a.txt\nAssumed"),
  });
  expect((await runs.boards()).board().scene.runs.map(({ hasLanded }) => hasLanded)).toEqual([true, true, undefined]);
  expect(await act(runs, id, { action: "undo" })).toContain("Undid w");
  expect(world.git("status", "--short")).not.toContain("a.txt");
  await act(runs, id, { action: "redo" });
  expect(world.read("a.txt")).toBe("a\n");
});

test("a step that could not land is no longer said to be kept once the user has settled it", async () => {
  const { task } = world.role(shell("echo a > a.txt"), () => {
    world.write("a.txt", "mine\n");
    return "Built.";
  });
  world.workflow("w", { steps: { a: { preset: "anvil", isolation: "worktree", task } } });
  await world.crew(["run", "-w", "w"]);
  const reason = () => runs.summary(runs.find("w")).next.cause;
  expect(reason()).toContain("--rebase");
  await runs.discard("a");
  expect(reason()).toMatch(/a\.txt\. \(Its changes were discarded\.\)$/);
});

test("a merge lands only the patch that was shown, and after a rebase says where the conflict is", async () => {
  world.workflow("w", { steps: { a: isolated("printf 'a\\r\\n' > a.txt") } });
  await world.crew(["run", "-w", "w"]);
  const [{ id, progress }, board] = [runs.find("a"), await runs.boards()];
  const edit = (text) => writeFileSync(join(progress.worktree.path, "a.txt"), text);
  const merge = (shown) => act(runs, id, { action: "merge", shown });
  const { digest } = await board.changes(id);
  edit("unseen\n");
  await expect(merge(digest)).rejects.toThrow("no longer those that you saw");
  expect(world.git("status", "--short")).not.toContain("a.txt");

  world.write("a.txt", "mine\n");
  await expect(merge()).rejects.toThrow("--rebase");
  await runs.merge(id, { rebase: true });
  await expect(merge()).rejects.toThrow(`conflict markers in ${progress.worktree.path}`);
  edit("both\r\n");
  await merge((await board.changes(id)).digest);
  expect(world.read("a.txt")).toBe("both\r\n");
});

test("a check that passes without the unmerged work is nowhere called verified", async () => {
  world.workflow("w", { steps: { a: isolated("echo a > a.txt") } });
  await world.crew(["run", "-w", "w", "--check", "true"]);
  const { deeds } = (await runs.boards()).detail(runs.find("w").id);
  expect(deeds.filter(({ type }) => type === "check")).toMatchObject([
    { detail: expect.stringMatching(/^unverified/) },
  ]);
  expect(await status()).toMatch(/w +completed.* unverified\n/);
});

test("a run that ended at a gate no longer asks once it has its answer", async () => {
  world.workflow("w", { steps: { agree: { approve: "Go?" } } });
  expect((await world.crew(["run", "-w", "w"])).output).toContain("on no model.");
  const cause = () => runs.summary(runs.find("w")).next.cause;
  expect(cause()).toContain("agree waits for your approval");
  runs.decide("approve");
  expect(cause()).toBe("agree has your answer, which a resume takes up.");
});
