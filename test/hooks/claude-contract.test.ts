import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { guardForChildren } from "../../src/app/child-guard.ts";
import { openGuard } from "../../src/app/open-guard.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { readHookPayload } from "../../src/cline/messages/hook-payload.ts";
import { listedHooks } from "../../src/doctor/checks/listed-hooks.ts";
import { dispatch } from "../../src/file-hook/dispatch.ts";
import { claudeCalls } from "../../src/hooks/claude-calls.ts";
import { isFor } from "../../src/hooks/matching.ts";
import { readAnswer } from "../../src/hooks/read-answer.ts";
import * as contract from "../../src/settings/claude-contract.ts";
import { readClaudeHooks } from "../../src/settings/claude-hooks.ts";
import { defaultPolicy } from "../../src/settings/policy.ts";
import { snapshotOf, TrustStore } from "../../src/settings/trust.ts";
import { says } from "../support/file-hook.ts";
import { folderWith } from "../support/folder.ts";

const on = (event, handler, matcher) => ({
  hooks: { [event]: [{ matcher, hooks: [{ type: "command", ...handler }] }] },
});
const fromCli = (name, input, output) => ({
  hookName: output ? "tool_result" : "tool_call",
  taskId: "conv",
  [output ? "tool_result" : "tool_call"]: { id: "c1", name, input, output },
});
const run = (command) => ["run_commands", { commands: [command] }];
const edit = (path) => ["editor", { path, old_text: "a", new_text: "b" }];

/** A trusted project with these Claude Code settings. */
function projectWith(settings, files = {}, scripts = []) {
  const { at, write } = folderWith({ "app/.claude/settings.json": JSON.stringify(settings), ...files });
  const env = { HOME: at("home"), PATH: process.env.PATH };
  const place = { paths: resolvePaths(env), env, workspace: at("app"), cwd: at("app") };
  new TrustStore(place.paths.trust).set(at("app"), snapshotOf(at("app"), scripts));
  const guard = openGuard("hook", place);
  const fire = (event, raw) =>
    dispatch({
      ...place,
      guard,
      event,
      warn() {},
      payload: readHookPayload(JSON.stringify({ taskId: "conv", ...raw })),
    });
  const doctor = () => listedHooks.run({ ...place, scratch: at("scratch") });
  return { at, write, place, guard, fire, doctor };
}

test("a hook is run for the calls that its matcher and its `if` name", () => {
  const { guard, place } = projectWith({});
  const policy = defaultPolicy();
  const reader = {
    context: () => guard.context(policy),
    judge: (request) => guard.judge({ session: "", requests: () => [request] }, policy),
  };
  const mcp = ["memory__create_entities", {}];
  const cases = [
    [{ matcher: "Edit, Write" }, edit("a"), true],
    [{ matcher: "Edit | Write" }, run("ls"), false],
    [{ matcher: "Bas" }, run("ls"), false],
    [{ matcher: "^Ba" }, run("ls"), true],
    [{ matcher: "^Ba", claudeEvent: undefined }, run("ls"), false],
    [{ matcher: "*" }, mcp, true],
    [{ matcher: "mcp__memory__.*" }, mcp, true],
    [{ matcher: "mcp__memory__create_entities" }, mcp, true],
    [{ matcher: "memory__create_entities" }, mcp, true],
    [{ matcher: "mcp__memory" }, mcp, false],
    [{ matcher: "mcp__.*__write.*" }, ["use_mcp_tool", { server_name: "fs", tool_name: "write_file" }], true],
    [{ matcher: "Agent", condition: "Agent(anvil)" }, ["start_subagent", { task: "t", preset: "anvil" }], true],
    [{ condition: "Skill(deploy)" }, ["skills", { skill: "debugging" }], false],
    [{ condition: "mcp__memory" }, mcp, true],
    [{ condition: "mcp__memory__*" }, mcp, true],
    [{ condition: "mcp__other" }, mcp, false],
    ...["git push", "FOO=bar git push origin", "npm test && git push", "echo $(git push)", "git -C . push"]
      .concat("$(cat tool) push", "git $(cat verb)", "echo 'open")
      .map((command) => [{ condition: "Bash(git push *)" }, run(command), true]),
    ...["ls", "git pull", "echo git push", "echo $(date)", "git log $(cat ref)", "A=1"].map((command) => [
      { condition: "Bash(git push *)" },
      run(command),
      false,
    ]),
    [{ condition: "Bash(git push:*)" }, run("git push -u"), true],
    [{ condition: "Bash(cd *)" }, run("ls; cd src"), true],
    [{ condition: "Bash(git *)" }, edit("git"), false],
    [{ condition: "Edit(*.ts)" }, edit("src/a.ts"), true],
    [{ condition: "Edit(*.ts)" }, ["editor", { path: "a.ts", new_text: "b" }], true],
    [{ condition: "Edit(*.ts)" }, edit("src/a.js"), false],
    [{ condition: "Edit(*.ts)" }, ["read_files", { path: "a.ts" }], false],
    [{ condition: "Edit(src/**)" }, edit("lib/src/a.ts"), false],
    [{ condition: "Read(./.env)" }, ["read_files", { path: ".env" }], true],
    [{ condition: "WebFetch(domain:example.com)" }, ["web_fetch", { url: "https://example.com/a" }], true],
    [{ condition: "WebFetch(domain:example.com)" }, ["web_fetch", { url: "https://example.org/a" }], false],
  ];
  const seen = cases.map(([fields, [name, input]]) => {
    const calls = claudeCalls("PreToolUse", readHookPayload(JSON.stringify(fromCli(name, input))), place.cwd);
    return [
      fields,
      [name, input],
      calls.some((it) => isFor({ claudeEvent: "PreToolUse", ...fields }, it, name, reader)),
    ];
  });
  expect(seen).toEqual(cases);
});

test.each([
  ["JSON's reason outranks stderr", "PreToolUse", 2, { decision: "block", reason: "json" }, { reason: "json" }],
  ["exit 2 outranks an allow", "PreToolUse", 2, { decision: "approve" }, { verdict: "deny", reason: "stderr" }],
  ["JSON outranks exit 1", "PreToolUse", 1, { hookSpecificOutput: { additionalContext: "c" } }, { context: "c" }],
  [
    "defer holds the call",
    "PreToolUse",
    0,
    { hookSpecificOutput: { permissionDecision: "defer" } },
    { verdict: "ask" },
  ],
  ["plain text is context at the start", "SessionStart", 0, "on main", { context: "on main" }],
  ["plain text is nothing after a tool", "PostToolUse", 0, "formatted", { context: undefined }],
  [
    "stray fields are named",
    "SessionStart",
    0,
    { additionalContext: "misplaced", decision: "deny", hookSpecificOutput: { sessionTitle: "t" } },
    { ignored: ["additionalContext", "hookSpecificOutput.sessionTitle", 'decision: "deny"'] },
  ],
])("%s", (_, hook_event_name, code, printed, expected) => {
  const stdout = typeof printed === "string" ? printed : JSON.stringify(printed);
  const answer = readAnswer({ code, stdout, stderr: "stderr" }, { hook_event_name });
  expect(answer).toMatchObject(expected);
  expect(answer.failure).toBeUndefined();
});

describe("in the file hook", () => {
  test("PostToolUse speaks of the commands that worked, and PostToolUseFailure of the others", async () => {
    const echo = { command: "cat >&2; exit 2" };
    const { fire } = projectWith({
      hooks: { ...on("PostToolUse", echo).hooks, ...on("PostToolUseFailure", echo).hooks },
    });
    const output = [
      { query: "good", result: "fine", success: true },
      { query: "bad", result: "", error: "exit 1", success: false },
    ];
    const reply = await fire("PostToolUse", fromCli("run_commands", { commands: ["good", "bad"] }, output));
    expect(reply.cancel).toBe(false);
    expect(reply.contextModification.match(/\{.*/g).map((line) => JSON.parse(line))).toMatchObject([
      { hook_event_name: "PostToolUse", tool_input: { command: "good" }, tool_response: { stdout: "fine" } },
      { hook_event_name: "PostToolUseFailure", tool_input: { command: "bad" }, error: "exit 1" },
    ]);
  });

  test("continue: false and a blocked prompt cancel, and what cannot be done reaches the user and the doctor", async () => {
    const hooks = {
      ...on("PostToolUse", { command: says({ continue: false, stopReason: "broken build" }) }).hooks,
      ...on("UserPromptSubmit", { command: says({ decision: "block", reason: "no secrets" }) }).hooks,
      ...on("Stop", { command: says({ decision: "block", reason: "go on", systemMessage: "look", odd: 1 }) }).hooks,
      ...on("SessionStart", { command: "echo resumed" }, "resume").hooks,
    };
    const { fire, doctor } = projectWith({ hooks });
    expect(await fire("PostToolUse", fromCli(...run("ls"), "out"))).toMatchObject({
      cancel: true,
      errorMessage: expect.stringMatching(/stopped the agent: broken build/),
    });
    expect(await fire("UserPromptSubmit", {})).toEqual({ cancel: true, errorMessage: "no secrets" });
    expect(await fire("TaskStart", {})).toEqual({ cancel: false });
    expect(await fire("TaskResume", {})).toEqual({ cancel: false, contextModification: "resumed" });
    expect((await fire("TaskComplete", {})).contextModification).toMatch(/here: go on.*message: look.*here: odd/s);
    expect(JSON.stringify(await doctor())).toMatch(
      /crew hooks install.*not acted on here: go on.*not acted on here: odd/,
    );
  });

  test("args reach the program with no shell, and a handler listed twice runs once", async () => {
    const script = `\${CLAUDE_PROJECT_DIR}/log.sh`;
    const settings = on("PreToolUse", { command: "sh", args: [script, "$HOME; `x`"] });
    const files = { "app/log.sh": 'echo "$1" >> log', "app/.claude/settings.local.json": JSON.stringify(settings) };
    const { fire, at } = projectWith(settings, files);
    await fire("PreToolUse", fromCli(...run("ls")));
    expect(readFileSync(at("app/log"), "utf8")).toBe("$HOME; `x`\n");
  });

  test("an async hook gets its input, and neither holds nor blocks the call", async () => {
    const command = "until [ -e go ] || [ ! -d .claude ]; do sleep 0.02; done; cat > seen; touch ended; exit 2";
    const { fire, at, write } = projectWith(on("PreToolUse", { command, async: true }));
    expect(await fire("PreToolUse", fromCli(...run("ls")))).toEqual({ cancel: false });
    write("app/go", "");
    await vi.waitUntil(() => existsSync(at("app/ended")), 30_000);
    expect(JSON.parse(readFileSync(at("app/seen"), "utf8"))).toMatchObject({ tool_name: "Bash", tool_use_id: "c1" });
  });
});

test("in a worktree the trusted script runs, whether its copy is missing or changed, until the trust lapses", async () => {
  const files = { "app/no.sh": "pwd >&2; exit 2", "changed/no.sh": "true", "missing/other": "" };
  const { at, place, write } = projectWith(on("PreToolUse", { command: "sh ./no.sh" }), files, ["no.sh"]);
  const { hooks } = guardForChildren(place);
  const before = (folder) =>
    hooks.before(
      { name: "run_commands", input: { commands: ["ls"] } },
      {
        runId: "crew_a",
        cwd: at(folder),
        worktree: { path: at(folder), repo: at("app") },
        signal: new AbortController().signal,
      },
    );
  for (const folder of ["changed", "missing"]) expect((await before(folder)).refusal).toContain(at(folder));
  write("app/no.sh", "exit 2");
  expect(await before("missing")).toMatchObject({ refusal: undefined, notes: [expect.stringContaining("crew trust")] });
});

describe("nothing is dropped in silence", () => {
  const tool = (fields, matcher) => on("PreToolUse", { command: "true", ...fields }, matcher);
  test.each([
    [tool({ type: "http", url: "unused" }), /type "http" never runs/, 0],
    [tool({ command: "" }), /no "command"/, 0],
    [tool({ if: "Bash(a) && Bash(b)" }), /not one rule/, 0],
    [tool({ if: "NotebookEdit" }), /Cline does not have/, 0],
    [tool({ args: "--fix" }), /"args" is not a list/, 0],
    [tool({ shell: "fish" }), /neither bash nor powershell/, 0],
    [tool({}, "(Edit"), /never run: Invalid regular/, 0],
    [on("Stop", { command: "true", if: "Bash" }), /only for a tool call/, 0],
    [on("SubagentStop", { command: "true" }), /SubagentStop: its hooks never run/, 0],
    [{ hooks: { PreToolUse: [{ command: "true" }] } }, /no list of "hooks"/, 0],
    [{ ...tool({}), disableAllHooks: true }, /disableAllHooks/, 0],
    [{ PreToolUse: [] }, /"PreToolUse" is ignored/, 0],
    [{ hooks: { PreToolUse: [{ when: 1, hooks: [{ command: "true" }] }] } }, /"when" is ignored/, 1],
    [tool({ novel: false }), /"novel" of `true`: it is not a known key/, 1],
    [tool({ timeout: 600 }), /hooks.timeoutSeconds comes first/, 1],
    [tool({}, "Edit|MultiEdit|mcp__memory"), /never meets MultiEdit or mcp__memory/, 1],
    [tool({ command: "jq .transcript_path" }), /mentions transcript_path/, 1],
    [on("SessionStart", { command: "true" }, "compact"), /never meets compact/, 2],
    ...[...contract.HANDLER_GAPS.keys()].map((key) => [tool({ [key]: true }), new RegExp(`"${key}" of`), 1]),
    ...[...contract.SETTING_GAPS.keys()].map((key) => [{ ...tool({}), [key]: {} }, new RegExp(`"${key}" is`), 1]),
  ])("%j", async (settings, reported, count) => {
    const { at, doctor } = projectWith(settings);
    expect(readClaudeHooks(at("app")).hooks).toHaveLength(count);
    expect((await doctor()).map(({ cause }) => cause).join("\n")).toMatch(reported);
  });

  test("a file that is followed in full has no gap, and the local file can turn hooks back on", () => {
    const settings = {
      ...tool({ if: "Bash(git *)", timeout: "5", shell: "", async: false }, "Bash"),
      disableAllHooks: true,
    };
    const { at } = projectWith(settings, { "app/.claude/settings.local.json": '{"disableAllHooks":false}' });
    expect(readClaudeHooks(at("app"))).toMatchObject({ hooks: [{ timeoutSeconds: 5 }], gaps: [], problems: [] });
  });

  test("the manual names every key of the contract", () => {
    const page = readFileSync(new URL("../../docs/hooks.md", import.meta.url), "utf8");
    const keys = Object.values(contract).flatMap((it) =>
      it instanceof Map ? [...it.keys()] : Array.isArray(it) ? it : [],
    );
    expect(keys.length).toBeGreaterThan(30);
    expect(keys.filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
  });
});
