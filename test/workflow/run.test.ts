import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { castByPreset } from "../support/cast.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { actThenSay, cwdOf, findings, shell } from "../support/steps.ts";
import { openTerminal } from "../support/terminal.ts";
import { gate } from "../support/world.ts";

let world;
beforeEach(async () => {
  world = await createFakeWorld();
});
afterEach(() => world.close());

test("review runs its reviewers at once and ranks their findings as one list", async () => {
  const { promise: allAsked, resolve } = Promise.withResolvers();
  const shared = { title: "Shared fault", file: "a.js", line: 3 };
  const replies = [
    findings({ severity: "minor", title: "Nit\u001b[2J" }, { severity: "minor", ...shared }),
    findings({ severity: "critical", title: "Injection", file: "b.js" }),
    findings({ severity: "major", ...shared }),
  ];
  await castByPreset(world, {
    async inquisitor() {
      const reply = replies.shift();
      if (replies.length === 0) resolve();
      await allAsked;
      return reply;
    },
  });
  expect((await world.crew(["run", "--workflow", "review"])).stdout).toBe(
    "1. [critical] Injection (b.js)\n2. [major] Shared fault (a.js:3)\n3. [minor] Nit\n",
  );
});

test("sweep changes each file in a worktree, and has a conflict resolved by the child", async () => {
  const files = ["one.txt", "twö words.txt"];
  for (const file of [...files, "index.txt"]) world.write(file, "old\n");
  const { promise: bothBegan, resolve } = Promise.withResolvers();
  const requestsOf = await castByPreset(world, {
    phantom: () => JSON.stringify({ files }),
    anvil: actThenSay(async ({ prompts }) => {
      if (prompts.at(-1).includes("conflict markers"))
        return shell("kept=$(grep txt index.txt | grep -v '^[<=>|]' | sort); echo \"$kept\" > index.txt");
      if (requestsOf("anvil").length === 2) resolve();
      await bothBegan;
      const file = prompts[0].match(/one file: (.+)/)[1];
      return shell(`echo new > '${file}'; echo '${file}' > index.txt`);
    }),
  });
  const { stdout, output } = await world.crew(["run", "-w", "sweep", "--json", "Renew them"]);

  const result = JSON.parse(stdout);
  expect(result, output).toMatchObject({ status: "completed", unmerged: [] });
  expect(result.filesChanged.sort()).toEqual(["index.txt", ...files]);
  expect([...files, "index.txt"].map(world.read)).toEqual(["new\n", "new\n", `${files.join("\n")}\n`]);
  expect(new Set(requestsOf("anvil").map(cwdOf)).size).toBe(2);
  expect(requestsOf("anvil")[0].prompts[0]).not.toContain("step_result");
});

test("what a model or the user wrote stays text in a check and in a later task", async () => {
  const hostile = ["$(touch pwned)", "'; touch pwned; '", '"`touch pwned`"', "a  b\n*", "{{input}}"];
  const find = world.role(JSON.stringify(hostile));
  const each = world.role("Ok.");
  world.workflow("w", {
    steps: {
      find: { task: find.task, outputSchema: { type: "array" } },
      each: {
        foreach: "steps.find.data",
        concurrency: 1,
        task: `${each.task} [{{item}}] \\{{item}}`,
        check: `printf '%s|' {{item}} "<{{item}}>" '({{input}})' >> seen`,
      },
    },
  });
  expect(await world.crew(["run", "-w", "w", "$(touch pwned) {{item}}"])).toMatchObject({ code: 0 });
  expect(world.read("seen")).toBe(hostile.map((item) => `${item}|<${item}>|($(touch pwned) {{item}})|`).join(""));
  expect(existsSync(join(world.workspace, "pwned"))).toBe(false);
  expect(each.requests.at(-1).prompts[0]).toContain("[{{input}}] {{item}}");
});

test("faults are named with file and line before anything is spent, and a project's check needs trust", async () => {
  const step = world.role("Ran.");
  const file = (lines) =>
    world.write(".cline/workflows/build.crew.yaml", `steps:\n  a:\n    task: ${step.task}\n${lines}`);
  for (const [lines, fault] of [
    ["    preset: anvl", ':4: step "a": The preset "anvl" was not found. Did you mean "anvil"?'],
    ["    providerId: nowhere", ':4: step "a": The provider "nowhere" is not set up'],
    ["    need: [b]", ':4: unknown key "steps.a.need". Did you mean "needs"?'],
    [
      "    check: touch checked",
      ':4: step "a": a project\'s workflow can run a command only once the user has run `crew trust`',
    ],
  ]) {
    const path = file(lines);
    expect(await world.crew(["run", "Go"])).toEqual({ code: 1, output: expect.stringContaining(path + fault) });
  }
  world.write(
    ".cline/workflows/other.crew.yaml",
    "steps:\n  b: { run: make ship }\n  c: { task: x, attempts: 2, attemptModels: [m, { providerId: far, modelId: m }] }",
  );
  expect((await world.crew(["trust", "--yes"])).output).toMatch(
    /a runs the check: touch checked\n.*b runs the command: make ship\n.*c uses the provider far\n/,
  );
  const rehearsal = await world.crew(["run", "--dry-run", "Go"]);
  expect(rehearsal.output).toMatch(/build \(project: .*a: phantom on openai-compatible\/scripted.*checked by: touch/s);
  expect(world.model.requests).toEqual([]);
  expect(world.query("SELECT 1 FROM runs")).toEqual([]);

  expect(await world.crew(["run", "Go"])).toMatchObject({ code: 0 });
  expect(world.read("checked")).toBe("");
  expect((await world.crew(["workflows"])).output).toMatch(/^build +project\nreview +bundled/);
});

test("--dry-run says which steps would go to the workers, and needs none", async () => {
  world.workflow("w", { steps: { here: { task: "Look." }, there: { task: "Change.", isolation: "worktree" } } });
  const { stdout } = await world.crew(["run", "-w", "w", "--workers", "--dry-run"]);
  expect(stdout).toMatch(/here: .*\n +there: .*\n +in a worktree, on the workers\n/);
});

test("on a terminal the progress is redrawn in place", async () => {
  const held = gate("Slept.");
  world.workflow("w", { steps: { nap: { task: world.role(held).task } } });
  const terminal = openTerminal(world, [world.crewBin, "run", "-w", "w"]);
  await terminal.shows(/nap +running.*thinking/);
  held.open();
  expect(await terminal.exited).toBe(0);
  await terminal.shows(/nap +completed.*\nSlept\./);
  expect(terminal.screen()).not.toContain("thinking");
});

test("a missing task, a task beside --resume and a workflow's name as the task are wrong usage", async () => {
  for (const [args, message] of [
    [[], "needs a task"],
    [["more", "--resume"], "Give no other"],
    [["review"], "crew run --workflow review"],
  ])
    expect(await world.crew(["run", ...args])).toEqual({ code: 2, output: expect.stringContaining(message) });
  expect(world.model.requests).toEqual([]);
  expect(await world.crew(["run", "--dry-run", "-w", "build", "review"])).toMatchObject({ code: 0 });
});
