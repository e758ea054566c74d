import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { endingsOf, kill, killKeeper, stateOf, untilIdle } from "../support/detached.ts";
import { startHost } from "../support/host.ts";
import { createWorld, gate, STALL, until } from "../support/world.ts";

const SEED = Number(process.env.FAULT_SEED ?? 20261225);
const USAGE = { input: 900, output: 100 };
const MAX_TOKENS = 5500;

const steps = fc.array(fc.constantFrom("tool", "command", "slow", "500"), { minLength: 1, maxLength: 3 });
const plan = fc.record({
  scripts: fc.array(steps, { minLength: 3, maxLength: 3 }),
  faults: fc.array(
    fc.record({ victim: fc.constantFrom("host", "host", "follower", "stop"), run: fc.nat(2), afterMs: fc.nat(900) }),
    // With the first, that is as many kills as a run survives.
    { minLength: 4, maxLength: 4 },
  ),
  clineDiesAt: fc.nat(3),
  firstVictim: fc.nat(2),
  losesKeeper: fc.nat(2),
});

test(`detached runs end once, truthfully and within budget, whatever is killed (FAULT_SEED=${SEED})`, {
  timeout: 240_000,
}, async () => {
  const world = await createWorld();
  onTestFinished(() => world.close());
  const [{ scripts, faults, clineDiesAt, firstVictim, losesKeeper }] = await fc.sample(plan, {
    seed: SEED,
    numRuns: 1,
    unbiased: true,
  });
  const answered = new Set();
  const replies = {
    tool: (request) => ({ ...call("list_skills", { query: `${request.turn}` }), usage: USAGE, delayMs: 300 }),
    command: { ...call("run_commands", { commands: ["sleep 1"] }), usage: USAGE },
    slow: { ...call("read_handoff"), usage: USAGE, delayMs: 1200 },
    500: { status: 500, headers: { "retry-after": "0" } },
  };
  // On a slow machine the first runs would end before the last has started.
  const allStarted = gate();
  const first = () => allStarted().then(() => ({ ...call("list_skills"), usage: USAGE }));
  const role = (label, script) =>
    world.role(
      first,
      ...script.map((step) => replies[step]),
      () => answered.add(label) && { text: `answer of ${label}`, usage: USAGE },
    );
  const finisher = role("finisher", scripts[0]);
  const spender = world.role(first, replies.tool);
  const [one, two] = [role("one", scripts[1].slice(0, 1)), role("flow", scripts[2])];
  world.workflow("flow", {
    steps: { one: { task: one.task, preset: "anvil" }, two: { task: two.task, preset: "anvil", needs: ["one"] } },
  });

  const cline = await startHost(world);
  const original = await cline.session();
  const common = { preset: "anvil", detach: true };
  const started = await original.calls([
    { tool: "start_subagent", input: { ...common, task: finisher.task, label: "finisher" } },
    { tool: "start_subagent", input: { ...common, task: spender.task, label: "spender", maxTokens: MAX_TOKENS } },
    { tool: "run_workflow", input: { name: "flow", detach: true } },
  ]);
  const ids = started.map(({ sessionId }) => sessionId);
  // Quitting Cline aborts its parent first.
  await original.say(world.cue(STALL).cue);
  await until(() => /cue-1\./.test(original.requests().at(-1).prompts.at(-1)));
  await original.abort();
  const followers = ids.map((id) => world.crew(["attach", id]));
  const stopped = new Set();
  await until(() => [finisher, spender, one].every(({ requests }) => requests.length > 0));
  async function killHost(id) {
    // Between two hosts, the ledger names only the keeper.
    const hostOf = () => world.query("SELECT host FROM runs WHERE id = ?", id)[0].host;
    let host = null;
    await until(() => {
      host = hostOf();
      return host === null || host.includes("+");
    });
    if (host) await kill(Number(host.split(".").at(-1)));
  }
  await killKeeper(world, (await stateOf(world, ids[losesKeeper])).pid);
  await killHost(ids[firstVictim]);
  allStarted.open();
  for (const [index, { victim, run, afterMs }] of faults.entries()) {
    await sleep(afterMs);
    if (index === clineDiesAt) await cline.kill();
    if (victim === "follower") {
      followers[run].child.kill("SIGKILL");
      followers[run] = world.crew(["attach", ids[run]]);
    } else if (victim === "stop" && index === faults.length - 1) {
      stopped.add(ids[run]);
      await world.crew(["stop", ids[run]]);
    } else await killHost(ids[run]);
  }
  const exits = await Promise.all(followers);
  await untilIdle(world);

  const parent = await (await startHost(world)).session({ sessionId: original.sessionId, resume: true });
  await until(async () => (await parent.call("wait_subagents")).text === "No subagent is outstanding.");
  await until(() => world.query("SELECT 1 FROM notices WHERE state <> 'seen'").length === 0);
  const history = parent.requests().at(-1).messages;
  for (const [index, id] of ids.entries()) {
    const [{ label, status, tokens }] = world.query("SELECT label, status, tokens FROM runs WHERE id = ?", id);
    const possible = { completed: answered.has(label), limit_reached: label === "spender", stopped: stopped.has(id) };
    expect(possible[status], `${label} is ${status}`).toBe(true);
    expect(endingsOf(world, id), label).toEqual([status]);
    expect(exits[index].code, label).toBe({ completed: 0, stopped: 1, limit_reached: 3 }[status]);
    if (label === "spender") expect(tokens).toBeLessThan(MAX_TOKENS + USAGE.input + USAGE.output);
    const report = new RegExp(`"status":"${status}",("text":"([^"\\\\]|\\\\.)*",)?"sessionId":"${id}"`);
    expect(history.filter(({ text }) => report.test(text)).length, `deliveries of ${label}`).toBe(1);
  }
  for (const { id } of world.query("SELECT id FROM runs WHERE parent_id IS NOT NULL"))
    expect(endingsOf(world, id).slice(0, -1), "a finished step was repeated").not.toContain("completed");
  expect(world.query("SELECT 1 FROM events WHERE type = 'restarted'")).not.toEqual([]);
});
