import { expect, test } from "vitest";
import { guardForChildren } from "../../src/app/child-guard.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { toolCallOf } from "../../src/cline/messages/calls.ts";
import { commandsToRun, requestsOf } from "../../src/cline/messages/tool-requests.ts";
import { folderWith } from "../support/folder.ts";

async function refusalOf(input, tool = "run_commands") {
  const { at } = folderWith({ "app/a.txt": "" });
  const env = { HOME: at("home") };
  const guard = guardForChildren({ paths: resolvePaths(env), env, workspace: at("app"), cwd: at("app") });
  return (await guard.screen(toolCallOf(tool, input), { runId: "crew_a", cwd: at("app"), access: {} })).refusal;
}

test.each([
  [{ commands: '["ls -l", "pwd"]' }, ["ls -l", "pwd"]],
  [{ commands: ' [\n"\\u006cs"]' }, ["ls"]],
  [{ commands: "[ -f a.txt ] && ls" }, ["[ -f a.txt ] && ls"]],
  [{ command: "ls", args: "-l src" }, ["ls -l src"]],
  [{ cmd: "ls", args: "-l src" }, ["ls -l src"]],
  [{ command: "sleep", args: 1 }, ["sleep 1"]],
  [{ commands: ["pwd", { command: "ls", args: "-l" }] }, ["pwd", "ls -l"]],
])("%j runs what the guard judged and the approver saw", async (input, lines) => {
  expect(commandsToRun(input)).toEqual(lines);
  expect(requestsOf("run_commands", input).map(({ command }) => command)).toEqual(expect.arrayContaining(lines));
  for (const line of lines) expect(toolCallOf("run_commands", input).description).toContain(line);
  expect(await refusalOf(input)).toBeUndefined();
});

test("arguments that are a list in JSON text stay one word each", () => {
  expect(commandsToRun({ command: "ls", args: '["-l", "a b"]' })).toEqual(["ls -l 'a b'"]);
  expect(commandsToRun({ cmd: "ls", args: ["-l", "a b"] })).toEqual(["ls -l 'a b'"]);
});

test.each([
  { commands: '["ls", "git reset --hard"]' },
  { command: "git", args: "reset --hard" },
  { command: "git", args: '["reset", "--hard"]' },
  // Harmless as a list, but not for a tool that takes the text as one line.
  { commands: `["echo '$(git reset --hard)'"]` },
])("the guard finds the harm in %j", async (input) => {
  expect(await refusalOf(input)).toMatch(/^Blocked by the crew guard \(git-/);
});

test.each([{}, { commands: 5 }, { commands: [] }, { script: "ls" }])("%j is told the shape to send", async (input) => {
  const refusal = await refusalOf(input);
  expect(refusal).toContain('{"commands": ["ls"]}');
  expect(refusal).not.toMatch(/guard|work around/);
});

test("a malformed call to another tool is not worded as a block either", async () => {
  expect(await refusalOf({ file: 5 }, "read_files")).toMatch(/^This call did not run.*read_files.*schema/);
});
