import { expect, test } from "vitest";
import { nextStepOf } from "../../src/app/reading/next-step.ts";
import { spansOf, timeIn } from "../../src/app/reading/time.ts";
import { describeGauge } from "../../src/crew/limits/budget.ts";
import { userEndingOfRun } from "../../src/workflow/run/user-endings.ts";

const reached = (name, used, limit) => `It reached ${describeGauge({ name, used, limit })}.`;
const next = (kind, status, reason, more) => nextStepOf({ id: "R", kind, status, reason, limits: {}, ...more });

test.each([
  ["maxCost", 0.8, 0.5, "its budget of $0.50, with $0.80 used", "--budget 2"],
  ["maxCost", 0.012, 0.01, "its budget of $0.010, with $0.012 used", "--budget 0.024"],
  ["the conversation's maxCost", 101, 100, "the conversation's budget of $100.00", "--budget 200"],
  ["maxTokens", 5300, 5000, "its limit on tokens of 5.0k, with 5.3k used", "--max-tokens 11000"],
])("a workflow that reached %s is resumed with more", (name, used, limit, words, flag) => {
  const { cause, command } = next("workflow", "limit_reached", reached(name, used, limit));
  expect([cause, command]).toEqual([expect.stringContaining(words), `crew run --resume R ${flag}`]);
});

test("a subagent's own limit is raised with a flag, and a ceiling in the settings", () => {
  const ended = (reason, limits = {}) => next("subagent", "limit_reached", reason, { limits });
  const requests = reached("maxIterations", 3, 3);
  expect(ended(requests, { maxIterations: 3 }).command).toBe('crew send R "Go on." --max-requests 6');
  expect(ended("It reached timeoutSeconds (90).", { timeoutSeconds: 90 })).toMatchObject({
    cause: "It reached its time limit of 1m 30s.",
    command: 'crew send R "Go on." --timeout 180',
  });
  for (const limits of [{}, { maxIterations: 50 }])
    expect(ended(requests, limits)).toMatchObject({
      advice: "Raise limits.maxIterations in crew.yaml.",
      raise: undefined,
    });
  expect(ended(reached("the conversation's maxCost", 2, 1)).advice).toBe("Raise conversation.maxCost in crew.yaml.");
});

test.each([
  ["$4.00", "--budget 7"],
  ["2.0k tokens", "--max-tokens 3500"],
])("a pilot that forecasts %s calls for room for that", (amount, flag) => {
  const reason = `each: the pilot forecasts ${amount} more, and the budget has less left.`;
  expect(next("workflow", "limit_reached", reason, { usage: { cost: 1, tokens: 500 } }).command).toContain(flag);
});

test("a step's own limit is not mended by a higher budget", () => {
  const { advice, command } = next("workflow", "failed", `build: ${reached("maxCost", 2, 1)}`);
  expect([advice, command]).toEqual([expect.stringContaining("workflow's file"), "crew run --resume R"]);
});

test("a refused key calls for cline auth, and a check that speaks of one does not", () => {
  for (const reason of [
    "a: HTTP 401: No.",
    "a: Incorrect API key provided",
    "a: The user stopped it.\nb: invalid x-api-key",
  ])
    expect(next("workflow", "failed", reason).advice).toContain("cline auth");
  for (const reason of ["a: Its check failed 1 time: test api-key\n401", "a: It exited with 1.\nUnauthorized"])
    expect(next("workflow", "failed", reason).advice).toBeUndefined();
});

test.each([
  ["a: The user stopped it.", "stopped"],
  ["a, x.js: It was stopped by the user.\nb: The user stopped it.", "stopped"],
  ["gate: The user denied it: Not so.\nAnd not so.", "denied"],
  ["a: The user stopped it.\nb: Its check failed 1 time: false", undefined],
  ["a: Its check failed 1 time: echo\nb: The user stopped it.", undefined],
  ["The checks fail.", undefined],
])("%j is the user's doing: %s", (reason, ending) => expect(userEndingOfRun("failed", reason)).toBe(ending));

test("a run's time is that of its bars: every task and wait, and neither the queue nor the rests", () => {
  const changes = { 0: "queued", 5: "running", 7: "waiting", 10: "completed", 50: "queued", 60: "running" };
  const spans = spansOf(Object.entries(changes).map(([at, status]) => ({ status, at: Number(at) })));
  expect(timeIn(spans, 64)).toBe(9);
});
