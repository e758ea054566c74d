// The facts of docs/plugin-authors.md, and those that the doctor relies on, in the real Cline CLI.

import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cliEventOf, cliInterpreterOf } from "../../src/cline/files/hook-discovery.ts";
import { HOOK_MS, IMPORT_MS, SETUP_MS } from "../../src/doctor/probe/protocol.ts";
import { call, createTestCline, replies } from "../../src/testing/index.ts";
import { CLINE, toolNames } from "../support/world.ts";
import { builder, manifest, plugin, sleep, tool } from "./support.ts";

const calls = (...tools) => ({ calls: tools.map((tool, n) => ({ tool, input: { n } })) });
const HOOK_FILES = {
  "TaskStart.sh": "",
  "taskstart.bash": "#!/no/such/folder/bash\n",
  "TaskStart.SH": "",
  "TaskStart.rb": "#!/bin/sh\n",
  "task-start": "",
  "TaskStart.zsh": "#!/usr/bin/env -S bash -e\n",
};
/** Cline loads all plugins at once, and so many of them would run out of time on a small machine. */
const PATIENT = { env: { CLINE_PLUGIN_IMPORT_TIMEOUT_MS: "60000" }, timeoutMs: 110_000 };
let cline, installed, run, offered;

async function runWithOnly(file, source, options) {
  const other = await createTestCline({ command: CLINE, plugins: [cline.write(file, source)], script: replies() });
  return other.run("Say hello.", options).finally(other.close);
}

const resultsOf = (name) =>
  run.requests
    .at(-1)
    .results.filter(({ tool }) => tool === name)
    .map(({ text }) => text);

beforeAll(async () => {
  cline = await createTestCline({
    command: CLINE,
    script: replies(
      calls("where", "twin", "long", "refused", "stray"),
      calls("count", "count"),
      call("delayed"),
      calls("count", "builds"),
      calls(...Array(6).fill("throws"), "stray", "where"),
      call("echo", { n: "not a number" }),
    ),
  });
  const files = {
    "main/package.json": JSON.stringify({ cline: { plugins: [{ paths: ["index.ts"], capabilities: [] }] } }),
    "main/index.ts": plugin("main", {
      before: 'import { isMainThread } from "node:worker_threads"; const seen: string[] = [];',
      capabilities: ["rules"],
      setup: [
        'console.log("by console"); console.error("by console"); ctx.logger.log("by logger"); ctx.logger.debug("by debug");',
        'api.registerRule({ id: "rule", content: "Mind the rule." });',
        'api.registerCommand({ name: "hello", handler: () => "handled" });',
        tool("where", '() => ({ isMainThread, isBun: "bun" in process.versions })'),
        tool("long", '() => "<" + "x".repeat(20_000) + ">"'),
        tool("delayed"),
        tool("echo", "(input) => input"),
        tool("builds", "() => seen"),
        builder(
          "orphan",
          `(all) => {
          seen.push(all.filter((m) => m.role === "assistant").length + (JSON.stringify(all).includes("lost") ? " own" : ""));
          return [...all, { role: "user", content: [{ type: "tool_result", tool_use_id: "none", name: "x", content: "lost" }] }];
        }`,
        ),
      ].join("\n"),
    }),
    "main/other.js": plugin("undeclared"),
    "hooks.js": plugin("hooks", {
      before: 'import { createTool } from "@cline/shared"; let count = 0;',
      capabilities: ["hooks"],
      setup: tool("count", "() => ++count") + tool("refused"),
      hooks: `async beforeTool({ toolCall: { toolName } }) {
        if (toolName === "delayed") await ${sleep(HOOK_MS + 2_000)};
        if (toolName === "delayed" || toolName === "refused") return { skip: true, reason: "Not today." };
      }`,
    }),
    "throws.js": plugin("throws", { setup: tool("throws", '() => { throw new Error("thrown"); }') }),
    "stray.js": plugin("stray", {
      setup: tool("stray", '() => { setTimeout(() => Promise.reject(new Error("x")), 50); return "ran"; }'),
    }),
    "twin-1.js": plugin("twin", { setup: tool("first_twin") }),
    "twin-2.js": plugin("twin", { setup: tool("twin", '() => "earlier"') }),
    "twin-3.js": plugin("third", { setup: tool("twin", '() => "later"') }),
    "unbuilt/package.json": manifest("dist/index.js"),
    "unbuilt/deep/helper.js": plugin("picked_up"),
    "marked/package.json": `\uFEFF${manifest("../main/other.js")}`,
    "skills/plugin.json": "{}",
    "skills/index.js": plugin("beside_plugin_json"),
    "module.mjs": plugin("module"),
    "comment.js": plugin("comment", { before: '// import x from "left-out";' }),
    "needy/package.json": manifest("needy.ts"),
    "needy/needy.ts": plugin("needy", { before: 'import { parse } from "yaml"; parse("1");' }),
    "no-rules.js": plugin("no_rules", { setup: `${tool("no_rules")} api.registerRule({ id: "r", content: "c" });` }),
    "slow-setup.js": plugin("slow_setup", { setup: `await ${sleep(SETUP_MS + 500)}; ${tool("slow_setup")}` }),
  };
  for (const [path, text] of Object.entries(files)) cline.write(join(cline.home, ".cline/plugins", path), text);
  cline.write(join(cline.home, "Documents/Cline/Plugins/documents.js"), plugin("documents"));
  cline.write(".cline/plugins/workspace.js", plugin("workspace"));
  symlinkSync(cline.write("linked.js", plugin("linked")), join(cline.workspace, ".cline/plugins/linked.js"));
  for (const [name, start] of Object.entries(HOOK_FILES))
    cline.write(`.cline/hooks/${name}`, `${start}echo ${name} >> hooks.txt`);
  symlinkSync(cline.write("linked.sh", "echo linked >> hooks.txt"), join(cline.workspace, ".cline/hooks/TaskStart"));

  cline.write("dotted/package.json", manifest("index.js"));
  const cwd = dirname(cline.write("dotted/index.js", plugin("dotted")));
  installed = execFileSync(CLINE, ["plugin", "install", "."], { cwd, env: cline.env, encoding: "utf8" });

  run = await cline.run("/hello there", PATIENT);
  expect(run.code, run.output).toBe(0);
  offered = toolNames(run.requests[0]);
});
afterAll(() => cline.close());

test("plugins come from three folders, with no question of trust; links, .mjs files and folders with a plugin.json are passed over", () => {
  expect(offered).toEqual(expect.arrayContaining(["where", "documents", "workspace"]));
  expect(offered.filter((name) => ["linked", "module", "beside_plugin_json"].includes(name))).toEqual([]);
});

test("`cline plugin install .` succeeds, into a dot folder that is never searched", () => {
  expect(installed).toContain("/_installed/local/.-");
  expect(offered).not.toContain("dotted");
});

test("a manifest chooses the entries, and one whose entries are missing lets every file in", () => {
  // The one manifest that names it starts with a byte order mark.
  expect(offered).not.toContain("undeclared");
  expect(offered).toContain("picked_up");
});

test("a TypeScript entry runs unbuilt, in a worker, under Bun", () => {
  expect(JSON.parse(resultsOf("where")[0])).toEqual({ isMainThread: false, isBun: true });
});

test("the host supplies a package with nothing but @cline/*, and an import in a comment of a .js file counts", () => {
  expect(offered).toContain("count");
  expect(run.output).toMatch(/"needy" failed during import: Cannot find module 'yaml'/);
  expect(run.output).toMatch(/"comment" failed during import: Cannot find module 'left-out'/);
});

test.concurrent("setup has 4 s, and with the import 8 s", async () => {
  expect(run.output).toContain(`"slow_setup" setup timed out after ${SETUP_MS}ms`);
  const { output } = await runWithOnly("slow.js", plugin("slow", { before: `await ${sleep(60_000)};` }));
  expect(output).toContain(`timed out after ${IMPORT_MS + SETUP_MS}ms`);
});

test.concurrent("hooks without their capability fail the whole session", async () => {
  const failed = await runWithOnly("bad.js", plugin("bad", { hooks: "afterRun() {}" }), PATIENT);
  expect(failed).toEqual({ code: 1, output: expect.stringContaining('"hooks" capability'), requests: [] });
});

test("of two plugins, or two tools, with one name, the later wins", () => {
  expect(offered).not.toContain("first_twin");
  expect(resultsOf("twin")).toEqual(["later"]);
});

test("only the code's capabilities count, and a rule without its capability costs the plugin everything", () => {
  expect(run.requests[0].system).toContain("Mind the rule.");
  expect(offered).not.toContain("no_rules");
});

test("the console is discarded, and the logger writes to Cline's log, but not at the debug level", () => {
  expect(cline.log()).toContain("by logger");
  expect(run.output + cline.log()).not.toMatch(/by console|by debug/);
});

test("a tool's input is not checked, and its result is cut in the middle to 8,000 characters", () => {
  expect(resultsOf("echo")).toEqual(['{"n":"not a number"}']);
  expect(resultsOf("long")[0]).toMatch(/^<x+[^x].*x>$/s);
  expect(resultsOf("long")[0].length).toBeLessThanOrEqual(8_000);
});

test("a hook can refuse a call; after 3 s the call runs, and the plugin's state is lost", () => {
  expect(resultsOf("refused")[0]).toContain("Not today.");
  expect(resultsOf("delayed")).toEqual(["ran"]);
  expect(run.output + cline.log()).toContain(`timed out after ${HOOK_MS}ms`);
  expect(resultsOf("count")).toEqual(["1", "2", "1"]);
});

test("five throws in a row, or one unhandled rejection, switch a plugin off", () => {
  expect(resultsOf("throws").map((text) => text.includes("unavailable"))).toEqual([
    false,
    false,
    false,
    false,
    false,
    true,
  ]);
  expect(resultsOf("stray")).toEqual(["ran", expect.stringContaining("unavailable")]);
});

test("a builder runs twice for each request, never on its own answer, and its orphans are sent", () => {
  expect(JSON.parse(resultsOf("builds")[0])).toEqual(["0", "0", "1", "1", "2", "2", "3", "3"]);
  expect(run.requests[0].results).toMatchObject([{ tool: "", text: "lost" }]);
});

test("a one-shot sends a slash command to the model", () => {
  expect(run.requests[0].prompts[0]).toContain("/hello there");
});

test("the CLI runs the hook files that the doctor says it does, without a run bit, and no link", () => {
  const predicted = Object.entries(HOOK_FILES).filter(
    ([name, start]) => cliEventOf(name) && cliInterpreterOf(name, start) === "bash",
  );
  const ran = readFileSync(join(cline.workspace, "hooks.txt"), "utf8").trim().split("\n");
  expect(ran.sort()).toEqual(predicted.map(([name]) => name).sort());
  expect(ran).toHaveLength(2);
});
