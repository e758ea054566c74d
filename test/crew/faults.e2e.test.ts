import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { createWorld, STALL, until } from "../support/world.ts";

const SEED = Number(process.env.FAULT_SEED ?? 20261225);
const ROUNDS = 3;
const CHILDREN = 10;

const script = fc.record({
  steps: fc.array(fc.constantFrom("tool", "tool", "command", "slow", "500", "429"), { maxLength: 3 }),
  ending: fc.constantFrom("answer", "answer", "answer", "401", "cut", "stall", "endless"),
  stopAfterMs: fc.option(fc.nat(2000), { freq: 2 }),
});
const round = fc.record({
  scripts: fc.array(script, { minLength: CHILDREN, maxLength: CHILDREN }),
  killAfterMs: fc.nat(2500),
});

test(`errors, cut streams, stops and kills leave one truthful state and one delivery per run (FAULT_SEED=${SEED})`, {
  timeout: 240_000,
}, async () => {
  const world = await createWorld();
  onTestFinished(() => world.close());
  const children = new Map();

  function cast(label, { steps, ending, stopAfterMs }) {
    const child = { ending, stopAfterMs, answered: false };
    const replies = {
      tool: (r) => call("list_skills", { query: `${r.turn}` }),
      command: call("run_commands", { commands: ["sleep 0.3"] }),
      slow: { ...call("read_handoff"), delayMs: 700 },
      500: { status: 500, headers: { "retry-after": "0" } },
      429: { status: 429, headers: { "retry-after": "0" } },
      401: { status: 401 },
      cut: { text: "half", fault: "cut" },
      stall: STALL,
      endless: call("run_commands", { commands: ["sleep 5001"] }),
      answer: () => {
        child.answered = true;
        return `answer of ${label}`;
      },
    };
    child.role = world.role(...[...steps, ending].map((step) => replies[step]));
    children.set(label, child);
    return { tool: "start_subagent", input: { task: child.role.task, label, preset: "anvil" } };
  }

  let conversation;
  const rounds = await fc.sample(round, { seed: SEED, numRuns: ROUNDS, unbiased: true });
  for (const [index, { scripts, killAfterMs }] of rounds.entries()) {
    const host = await startHost(world);
    const parent = await host.session({ sessionId: conversation, resume: index > 0 });
    conversation = parent.sessionId;
    const before = world.model.requests.length;
    const started = await parent.calls(scripts.map((one, n) => cast(`r${index}c${n}`, one)));
    await until(() => world.model.requests.slice(before).some(({ system }) => system.includes("You are anvil")));
    for (const [n, { stopAfterMs }] of scripts.entries()) {
      if (stopAfterMs === null || stopAfterMs >= killAfterMs) continue;
      const { cue } = world.cue([{ tool: "stop_subagent", input: { sessionId: started[n].sessionId } }]);
      sleep(stopAfterMs).then(() => parent.say(cue));
    }
    await sleep(killAfterMs);
    await host.kill();
    await until(() => world.processes().length === 0);
  }

  const parent = await (await startHost(world)).session({ sessionId: conversation, resume: true });
  const requestsAtRest = [...children.values()].map(({ role }) => role.requests.length);
  await until(async () => (await parent.call("wait_subagents")).text === "No subagent is outstanding.");
  await until(() => world.query("SELECT 1 FROM notices WHERE state <> 'seen'").length === 0);
  const { runs } = await parent.call("get_subagent");
  expect(runs.map(({ label }) => label).sort()).toEqual([...children.keys()].sort());

  const history = parent.requests().at(-1).messages.slice(0, -1);
  for (const { label, status, sessionId } of runs) {
    const { ending, answered, stopAfterMs } = children.get(label);
    const possible = {
      completed: answered,
      failed: ["401", "cut"].includes(ending),
      stopped: stopAfterMs !== null,
      interrupted: true,
    };
    expect(possible[status], `${label} is ${status}`).toBe(true);
    const endings = world.query(
      "SELECT type FROM events WHERE run_id = ? AND type NOT IN ('queued', 'running', 'tool', 'paused', 'alive')",
      sessionId,
    );
    expect(endings, label).toEqual([{ type: status }]);

    // Asking to stop a run always returns its state, so only what arrives after that would be a second delivery.
    const report = new RegExp(`"status":"${status}",("text":"([^"\\\\]|\\\\.)*",)?"sessionId":"${sessionId}"`);
    const mentions = history.filter(({ text }) => report.test(text));
    const unasked = mentions.filter(({ text }) => !text.startsWith(`{"status":"${status}"`));
    expect(mentions.length, `${label} was lost`).toBeGreaterThan(0);
    expect(unasked.length, `${label} came twice`).toBeLessThanOrEqual(1);
    if (unasked.length > 0) expect(unasked[0], `${label} came again after it was read`).toBe(mentions[0]);
  }
  expect([...children.values()].map(({ role }) => role.requests.length)).toEqual(requestsAtRest);
  expect(new Set(runs.map(({ status }) => status)).size).toBeGreaterThan(1);
  console.log(
    Object.entries(Object.groupBy(runs, ({ status }) => status))
      .map(([status, list]) => `${list.length} ${status}`)
      .join(", "),
  );
});
