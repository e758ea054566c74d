import { afterEach, beforeEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { shortened } from "../../src/workflow/run/review-brief.ts";
import { castByPreset } from "../support/cast.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { actThenSay, findings, shell } from "../support/steps.ts";
import { gate, STALL, until } from "../support/world.ts";

let world;
beforeEach(async () => {
  world = await createFakeWorld();
});
afterEach(() => world.close());

const cast = (parts) =>
  castByPreset(world, { phantom: () => "The map.", oracle: () => "The plan.", inquisitor: () => findings(), ...parts });

test("give_up ends a subagent at once, with no fallback, and a blank reply and a wrong shape each get two chances", async () => {
  const parent = await (await startHost(world)).session();
  const quitter = world.role({
    calls: [...call("give_up", { reason: "There is no such API." }).calls, ...shell("touch late").calls],
  });
  const fallbackModels = [{ providerId: "openai-compatible", modelId: "spare" }];
  expect(await parent.run({ task: quitter.task, preset: "anvil", fallbackModels })).toMatchObject({
    status: "failed",
    error: "It gave up: There is no such API.",
    filesChanged: [],
  });
  expect(quitter.requests).toHaveLength(1);

  const clumsy = world.role(" ", "prose", " ", "prose", "[]");
  expect(await parent.run({ task: clumsy.task, outputSchema: { type: "array" } })).toMatchObject({ data: [] });
});

test("a builder that gives up stops the run, which says that nothing changed, and goes on when it is answered", async () => {
  const requestsOf = await cast({
    anvil: actThenSay(({ prompts }) =>
      prompts.at(-1).includes("Use port 80") ? shell("echo 80 > port") : call("give_up", { reason: "Which port?" }),
    ),
  });
  const { code, stdout, output } = await world.crew(["run", "Serve it"]);
  expect([code, requestsOf("anvil").length, requestsOf("inquisitor").length]).toEqual([1, 1, 0]);
  expect(stdout).toMatch(/^Nothing was changed\./);
  expect(output).toContain("build: It gave up: Which port?");

  expect(await world.crew(["send", "build", "Use port 80"])).toMatchObject({ code: 0 });
  expect(world.read("port")).toBe("80\n");
  expect(requestsOf("inquisitor")[0].prompts[0]).toContain("Use port 80");
});

test("each step hears what it needs, the report keeps every round, and --continue goes on after a kill", async () => {
  world.write("mine.txt", "the user's own line\n");
  const scouting = gate("The map.");
  const edits = ["echo first > a.txt", "echo second > b.txt", STALL, "echo third > c.txt"];
  const replies = ["Made a.\n**Assumed:** UTF-8.", "Added b.\nLeft open:\n- Windows", "Added c."];
  const reviews = [findings({ severity: "major", title: "No b" }), findings({ severity: "minor", title: "A nit" })];
  const requestsOf = await cast({
    phantom: scouting,
    oracle: () => "The plan.\nAssumed: one user.\nLeft open: nothing.",
    anvil: actThenSay(
      () => ((edit) => (edit === STALL ? edit : shell(edit)))(edits.shift()),
      () => replies.shift(),
    ),
    inquisitor: () => reviews.shift() ?? findings(),
  });
  const running = world.crew(["run", "Make files"]);
  await until(() => requestsOf("phantom").length > 0);
  await world.crew(["send", "recon", "Keep the API"]);
  scouting.open();
  const { stdout, output } = await running;

  expect(requestsOf("anvil")[0].prompts[0]).toMatch(/The map\..*The plan\..*Keep the API/s);
  const [first, second] = requestsOf("inquisitor").map(({ prompts }) => prompts[0]);
  expect(first, output).toMatch(/The plan\..*Made a\..*<run_diff>.*\+first.*Keep the API/s);
  expect(second).toMatch(/\+first.*\+second.*<earlier_findings>.*No b/s);
  expect(first + second).not.toContain("mine.txt");
  expect(stdout).toMatch(/Made a\..*After the review: No b\nAdded b\..*Files changed:\n- a\.txt\n- b\.txt\n/s);
  expect(stdout).toContain(
    "Assumed:\n- one user. (plan)\n- UTF-8. (build, round 1)\nLeft open:\n- Windows (build, round 2)\n- A nit (review, minor)\nSpent: ",
  );
  expect(await world.crew(["log", "build"])).toEqual({ code: 0, output: expect.stringContaining("echo second") });

  const killed = world.crew(["run", "--continue", "Also make c"]);
  await until(() => edits.length === 1);
  killed.child.kill("SIGKILL");
  await killed;
  const resumed = await world.crew(["run", "--resume"]);
  expect(resumed.stdout, resumed.output).toMatch(/Made a\..*Added b\..*Added: Also make c\nAdded c\..*- c\.txt/s);
  expect(requestsOf("anvil").at(-1).prompts.join()).toMatch(/Make files.*No b.*Also make c/s);
  expect(requestsOf("oracle")).toHaveLength(1);
  expect(requestsOf("inquisitor")[2].prompts[0]).toMatch(/\+first.*\+third.*Also make c/s);
});

test("a follow-up keeps to the budget, and takes up the items that a foreach left unfinished", async () => {
  const find = world.role('["done","stuck"]', '["done","new"]');
  const each = world.role(
    actThenSay(({ prompts }) => {
      const item = prompts[0].match(/item: (\w+)/)[1];
      if (item === "stuck" && prompts.length === 1) return call("give_up", { reason: "No." });
      return shell(`echo ${prompts.length} >> ${item}.txt`);
    }),
  );
  world.workflow("w", {
    steps: {
      find: { task: find.task, outputSchema: { type: "array" } },
      each: { foreach: "steps.find.data", task: each.task, preset: "anvil", isolation: "worktree" },
    },
  });
  const { sessionId } = JSON.parse((await world.crew(["run", "-w", "w", "--json"])).stdout);
  for (const [args, code, message] of [
    [[sessionId], 2, "needs what to do next"],
    [["zzzzzz", "More"], 1, 'no workflow "zzzzzz"'],
    [["Too much", "--max-tokens", "1"], 3, "is spent"],
  ])
    expect(await world.crew(["run", "--continue", ...args])).toEqual({
      code,
      output: expect.stringContaining(message),
    });

  expect(await world.crew(["run", "--continue", sessionId, "More"])).toMatchObject({ code: 0 });
  expect(["stuck.txt", "done.txt", "new.txt"].map(world.read)).toEqual(["2\n", "1\n2\n", "1\n"]);
  expect(JSON.stringify(world.model.requests)).not.toContain("Too much");
});

test("a follow-up to a run with --branch is one more commit there, unless that branch is checked out", async () => {
  const builder = world.role(shell("echo a > a.txt"), "Made a.", shell("cat a.txt > b.txt"), "Made b.");
  world.workflow("w", { steps: { only: { preset: "anvil", task: builder.task } } });
  await world.crew(["run", "-w", "w", "--branch", "fix", "Make a"]);
  const further = await world.crew(["run", "--continue", "Make b"]);
  expect(world.git("log", "--format=%s", "HEAD..fix"), further.output).toMatch(/^Make b\nMake a\s*$/);
  expect(world.git("show", "fix:b.txt").trim()).toBe("a");

  world.git("switch", "--quiet", "fix");
  expect((await world.crew(["run", "--continue", "Make c"])).output).toContain("is checked out");
  expect(builder.requests).toHaveLength(4);
});

test("a reviewer's diff is bounded, keeps small files whole, and leaves secrets out", () => {
  const file = (name, body) => `diff --git a/${name} b/${name}\n${body}\n`;
  const many = Array.from({ length: 500 }, (_, index) => file(`f${index}`, "+x".repeat(500)));
  const text = shortened(
    [file("lock", "+y\n".repeat(1e5)), file(".env", " KEY=1"), file("z", "+small"), ...many].join(""),
  );
  expect(text.length).toBeLessThan(60_000);
  expect(text).toMatch(/Cut here.*may hold a secret.*\+small\n.*Not shown, 403 files: f97, .*f499\)$/s);
  expect(text).not.toContain("KEY");
});
