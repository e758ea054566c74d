import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, createTestCline, replies } from "../../src/testing/index.ts";
import { CLINE, createWorld, ROOT, toolNames } from "../support/world.ts";
import { builder, findingsOf, manifest, plugin, sleep } from "./support.ts";

let world;
beforeAll(async () => {
  world = await createWorld({ install: false });
});
afterAll(() => world.close());

test("a new plugin passes crew check and its own test with no install, and Cline installs it", async () => {
  expect((await world.crew(["new", "plugin", "Wörter zählen"])).code).toBe(0);
  const cwd = join(world.workspace, "Wörter zählen");
  const { code, entries } = await findingsOf(world, ["check", "."], { cwd });
  expect(code).toBe(0);
  expect(entries).toMatchObject([
    {
      name: "worter-zahlen",
      registered: {
        tools: ["count_words"],
        commands: ["words"],
        rules: ["worter-zahlen-counting"],
        hooks: ["beforeTool"],
      },
      logs: ["[log] worter-zahlen is set up", "[log] worter-zahlen saw a call of read_files"],
    },
  ]);
  expect(entries[0].builders).toEqual([
    { name: "worter-zahlen-shorthand", ms: expect.any(Number), sample: expect.any(String) },
  ]);

  const tested = await world.exec("npm", ["test"], { cwd, env: { PATH: `${dirname(CLINE)}:${world.env.PATH}` } });
  expect(tested).toMatchObject({ code: 0, output: expect.stringMatching(/pass 1\b/) });
  expect(await world.cline(["plugin", "install", cwd])).toMatchObject({ code: 0 });
  const parent = world.role(call("submit_and_exit", { summary: "Nothing to do here.", verified: true }));
  await world.cline([parent.task]);
  expect(toolNames(parent.requests[0])).toContain("count_words");
});

test("cline-crew/testing has types that refuse a wrong call", async () => {
  await world.crew(["new", "plugin", "typed"]);
  world.write(
    "typed/test/use.ts",
    'import { createTestCline, replies } from "cline-crew/testing";\n(await createTestCline({ script: replies() })).run(7);',
  );
  const flags = [
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--types",
    "node",
    "--typeRoots",
    join(ROOT, "node_modules/@types"),
  ];
  const { output } = await world.exec(process.execPath, [
    join(ROOT, "node_modules/typescript/bin/tsc"),
    ...flags,
    "typed/test/use.ts",
  ]);
  expect(output.trim()).toMatch(/^typed\/test\/use.ts\(2,\d+\): error TS2345: .*'number'.*'string'\.$/);
});

test("crew check finds slow and failing hooks, and slow, impure, failing and orphaning builders", async () => {
  const withoutBlocks = (type) =>
    `(all) => all.map((m) => ({ ...m, content: m.content.filter((b) => b.type !== "${type}") }))`;
  world.write("faulty/package.json", manifest("hooks.js", "builders.js"));
  world.write(
    "faulty/hooks.js",
    plugin("hooks", {
      capabilities: ["hooks"],
      setup: 'console.log("unseen"); console.error("on stderr"); ctx.logger.error("on the log", { code: 7 });',
      hooks: `beforeRun: () => ${sleep(9_000)}, beforeTool: () => ${sleep(1_600)}, afterTool() { throw new Error("oops"); }, onEvent() {}`,
    }),
  );
  world.write(
    "faulty/builders.js",
    plugin("builders", {
      before: "let count = 0;",
      setup: [
        builder("slow", `(all) => ${sleep(110)}.then(() => all)`),
        builder("counting", '(all) => [...all, { role: "user", content: "Call " + count++ }]'),
        builder("tail", "(all) => (all.length > 50 ? all.slice(-1) : all)"),
        builder("deaf", withoutBlocks("tool_result")),
        builder("failing", '() => { throw new Error("bad build"); }'),
      ].join("\n"),
    }),
  );
  const { code, about, entries } = await findingsOf(world, ["check", "faulty"]);
  expect(code).toBe(1);
  expect(about("hooks.js")).toMatch(
    /error: beforeRun ran out of its 3 s.*\nwarning: beforeTool is near its limit.*\nerror: afterTool failed.*oops.*\nok: onEvent took/,
  );
  expect(new Set(entries[0].logs)).toEqual(new Set(["[stderr] on stderr", "[error] on the log { code: 7 }"]));
  for (const fault of [
    /warning: the builder slow took \d+ ms .* over 100 ms/,
    /warning: the builder counting is impure/,
    /error: the builder tail leaves orphans.*the result of \w+ has no call/,
    /error: the builder deaf leaves orphans.*the call \w+ has no result/,
    /error: the builder failing failed.*bad build/,
  ])
    expect(about("builders.js")).toMatch(fault);
  expect(about("builders.js").match(/impure|orphans/g)).toHaveLength(3);
});

test("a wrong path is refused by name, and nothing is overwritten", async () => {
  world.write("taken/notes.md", "Mine.");
  for (const [args, message] of [
    [["check", "absent"], /absent does not exist/],
    [["check", "taken/notes.md"], /neither a folder nor a .js or .ts file/],
    [["new", "plugin", "taken"], /not an empty folder/],
    [["new", "plugin", "cline-crew"], /would replace the crew's own/],
  ])
    expect(await world.crew(args)).toEqual({ code: 1, output: expect.stringMatching(message) });
  expect(readdirSync(join(world.workspace, "taken"))).toEqual(["notes.md"]);
});

test("a test's Cline says so when it is missing or out of time, and then ends", async () => {
  await expect(createTestCline({ plugins: ["absent"], script: replies() })).rejects.toThrow(/no plugin at/);
  for (const [command, message] of [
    ["no-such-cline", /could not be started/],
    [CLINE, /did not finish in 200 ms/],
  ]) {
    const cline = await createTestCline({ command, script: replies({ fault: "stall" }) });
    await expect(cline.run("Wait here.", { timeoutMs: 200 })).rejects.toThrow(message);
    await cline.close();
  }
});
