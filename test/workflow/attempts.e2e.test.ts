import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { castByPreset } from "../support/cast.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { actThenSay, cwdOf, findings, shell } from "../support/steps.ts";
import { createWorld, STALL, until } from "../support/world.ts";
import { itemOf } from "./landing-support.ts";

async function open(create) {
  const world = await create({ install: false });
  onTestFinished(() => world.close());
  return world;
}

const isReviewer = ({ system }) => system.startsWith("You are inquisitor");
const jsonOf = ({ stdout, output }) => JSON.parse(stdout || JSON.stringify({ output }));
const rankingOf = (result, step = 0, job = 0) => result.steps[step].results[job].attempts;
const worktreesIn = (world) => world.git("worktree", "list").trim().split("\n").length - 1;
/** A step with a try for each model, so that a script can tell them apart. */
const triesOn = (role, models, fields = {}) => ({
  ...{ preset: "anvil", task: role.task, attempts: models.length, attemptModels: models },
  ...fields,
});

test("in Cline, the try whose tests catch the others lands, hears the review, and the losers stay until clean", async () => {
  const world = await open(createWorld);
  world.write("abs.mjs", "export const abs = () => 0;\n");
  world.write("check.sh", 'for test in *.test.mjs; do [ ! -e "$test" ] || node "$test" || exit 1; done\n');
  world.git("add", ".");
  world.git("commit", "-m", "Start");
  const solution = (code, names, ...claims) =>
    `echo '${code}' > abs.mjs; printf '%s\\n' 'import assert from "node:assert";' 'import { ${names} } from "./abs.mjs";' ${claims.map((claim) => `'assert(${claim});'`).join(" ")} > abs.test.mjs`;
  const right = "export const flip = (n) => -n;\nexport const abs = (n) => (n < 0 ? flip(n) : n);";
  const solutions = [
    solution("export const abs = (n) => n;", "abs", "abs(2) === 2"),
    // Its strong test lies in a file that no other try can load.
    solution(right, "abs, flip", "flip(1) === -1", "abs(2) === 2", "abs(-2) === 2"),
    solution("export const same = (n) => n;\nexport const abs = same;", "same", "same(1) === 1"),
  ];
  const reviews = [findings({ severity: "major", title: "No notes" }), findings()];
  const requestsOf = await castByPreset(world, {
    phantom: () => "The map.",
    oracle: () => "The plan.",
    anvil: actThenSay(({ prompts }) => shell(prompts.length > 1 ? "echo notes > notes.txt" : solutions.shift())),
    inquisitor: () => reviews.shift(),
  });
  const run = await world.crew(["run", "--attempts", "3", "--check", "sh check.sh", "Make abs right."]);

  expect(run.code, run.output).toBe(0);
  expect([world.read("abs.mjs"), world.read("notes.txt")]).toEqual([`${right}\n`, "notes\n"]);
  expect(run.stdout).toMatch(/^Verification: verified\./);
  expect(run.stdout).toMatch(/## Attempts: build\nTry \d of 3 was chosen by the tries' tests/);
  expect(run.stdout).toMatch(/The tests of try \d need names that only it has/);
  expect(run.output).not.toMatch(/not merged|crew merge/);
  expect(requestsOf("inquisitor")).toHaveLength(2);
  const sentBack = requestsOf("anvil").filter(({ prompts }) => prompts.length > 1);
  expect([sentBack.length, JSON.stringify(sentBack[0].messages)]).toEqual([2, expect.stringContaining("flip")]);

  const losers = [...run.stdout.matchAll(/^\| \d +\| (\S+) .*fails \d/gm)].map(([, id]) => id);
  expect([losers.length, worktreesIn(world)]).toEqual([2, 2]);
  expect((await world.crew(["diff", losers[0]])).stdout).toMatch(/^\+export const abs = (\(n\) => n|same);/m);
  expect((await world.crew(["diff"])).stdout).toContain("+export const flip");
  await world.crew(["undo"]);
  expect(world.git("status", "--short")).toBe("");
  expect((await world.crew(["merge", losers[0]])).code).toBe(0);
  expect((await world.crew(["clean"])).stdout).toContain("Removed 1 worktree of tries that lost.");
  expect(worktreesIn(world)).toBe(0);
});

test("wrong tests, bent checks, a failure and doing nothing all lose, and only the tie goes to a reviewer", async () => {
  const world = await open(createFakeWorld);
  world.write("value.txt", "old\n");
  world.write(
    "check.sh",
    'test -s value.txt && for test in test_*.sh; do [ ! -e "$test" ] || sh "$test" || exit 1; done\n',
  );
  world.git("add", ".");
  world.git("commit", "-m", "Start");
  const writing = (value, more = "true") =>
    shell(`echo ${value} > value.txt; echo 'grep -q ${value} value.txt' > test_value.sh; ${more}`);
  const parts = {
    wrong: writing("bad"),
    small: writing("good"),
    large: writing("good", "seq 9 > more.txt"),
    bent: shell(": > value.txt; echo true > check.sh"),
    quitter: call("give_up", { reason: "Too hard." }),
    idle: "All is well.",
  };
  const role = world.role((request) =>
    isReviewer(request) ? '{"best": 3, "reason": "It has more."}' : actThenSay(({ model }) => parts[model])(request),
  );
  world.workflow("w", { steps: { a: triesOn(role, Object.keys(parts), { check: "sh check.sh" }) } });
  const result = jsonOf(await world.crew(["run", "-w", "w", "--json", "--branch", "best"]));

  expect(result, JSON.stringify(result)).toMatchObject({ status: "completed", unmerged: [] });
  expect(rankingOf(result)).toMatchObject({
    decidedBy: "reviewer",
    remark: "It has more.",
    standings: [
      { try: 3, model: "openai-compatible/large", passes: [2], fails: [1] },
      { try: 2 },
      { try: 1, fails: [2, 3] },
      { try: 4, checks: "tests_changed" },
      { try: 6, files: 0 },
      { try: 5, reason: expect.stringContaining("Too hard.") },
    ],
  });
  expect(role.requests.find(isReviewer).prompts[0].match(/## Try \d/g)).toEqual(["## Try 2", "## Try 3"]);
  expect([world.read("value.txt"), world.git("show", "best:more.txt").length, worktreesIn(world)]).toEqual([
    "old\n",
    18,
    3,
  ]);
  expect((await world.crew(["diff", "a, try 1"])).stdout).toContain("+bad");
  await world.crew(["discard", "a, try 2"]);
  expect((await world.crew(["clean", "--older-than", "0"])).stdout).toMatch(/^Removed 8 runs.*\nRemoved 2 worktrees/);
  expect(worktreesIn(world)).toBe(0);
});

test("a kill and a spent budget repeat no try, and each item lands its smallest where the reviewer fails", async () => {
  const world = await open(createFakeWorld);
  let phase = "stall";
  const role = world.role((request) => {
    if (isReviewer(request)) return call("give_up", { reason: "I cannot tell." });
    const { model, messages } = request;
    const last = messages.findLast(({ role }) => role === "tool");
    if (!last) return shell(`seq ${model === "short" ? 1 : 5} > ${itemOf(request)}.out`);
    if (model === "long" || phase === "finish") return "Done.";
    return phase === "stall" ? STALL : { ...shell("true"), usage: { input: 1, output: 1, cost: 2 } };
  });
  world.workflow("w", {
    steps: { a: triesOn(role, ["long", "short"], { foreach: ["x", "y"], task: `${role.task} <<{{item}}>>` }) },
  });
  const first = world.crew(["run", "-w", "w"]);
  await until(
    () => role.requests.length === 8 && world.query("SELECT id FROM runs WHERE status = 'completed'").length === 2,
  );
  first.child.kill("SIGKILL");
  await first;

  phase = "spend";
  const spent = await world.crew(["run", "--resume", "--budget", "1"]);
  expect([spent.code, existsSync(join(world.workspace, "x.out"))], spent.output).toEqual([3, false]);
  phase = "finish";
  const result = jsonOf(await world.crew(["run", "--resume", "--budget", "50", "--json"]));
  expect([world.read("x.out"), world.read("y.out")]).toEqual(["1\n", "1\n"]);
  expect(rankingOf(result, 0, 1)).toMatchObject({
    decidedBy: "size",
    remark: expect.stringContaining("I cannot tell."),
  });
  expect(role.requests.filter(({ model }) => model === "long")).toHaveLength(4);
  expect(world.query("SELECT id FROM runs WHERE label LIKE '%try%'")).toHaveLength(4);
});

test("where every try fails the step does, a follow-up reaches them all, and the next only the winner", async () => {
  const world = await open(createFakeWorld);
  const role = world.role(
    actThenSay((request) => {
      const { model, prompts } = request;
      if (prompts.length === 1 || model === "one") return call("give_up", { reason: "Which file?" });
      return shell(`echo ${model} >> ${join(cwdOf(request), "out.txt")}`);
    }),
  );
  world.workflow("w", { steps: { a: triesOn(role, ["one", "two"]) } });
  expect(await world.crew(["run", "-w", "w"])).toMatchObject({
    code: 1,
    output: expect.stringMatching(/All 2 tries failed\.\nTry 1: .*Which file\?/),
  });
  expect(await world.crew(["run", "--continue", "Use out.txt."])).toMatchObject({ code: 0 });
  expect(await world.crew(["run", "--continue", "Once more."])).toMatchObject({ code: 0 });
  expect([world.read("out.txt"), world.query("SELECT id FROM runs").length]).toEqual(["two\ntwo\n", 3]);
});

test("a try that the user merges while the run is stopped is the winner", async () => {
  const world = await open(createFakeWorld);
  const role = world.role(
    actThenSay(
      ({ model }) => shell(`echo ${model} > out.txt`),
      ({ model }) => (model === "slow" ? STALL : "Done."),
    ),
  );
  world.workflow("w", { steps: { a: triesOn(role, ["slow", "quick"]) } });
  const first = world.crew(["run", "-w", "w"]);
  await until(() => role.requests.length === 4 && world.query("SELECT id FROM runs WHERE status = 'completed'").length);
  first.child.kill("SIGINT");
  await first;
  await world.crew(["merge", "a, try 2"]);
  const result = jsonOf(await world.crew(["run", "--resume", "--json"]));
  expect([result.status, result.unmerged, rankingOf(result).decidedBy]).toEqual(["completed", [], "user"]);
  expect([world.read("out.txt"), role.requests.length]).toEqual(["quick\n", 4]);
});
