import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { says } from "../support/file-hook.ts";
import { createWorld, until } from "../support/world.ts";

let world, trust;
const logged = (name) => (existsSync(join(world.home, name)) ? readFileSync(join(world.home, name), "utf8") : "");
const run = (command) => call("run_commands", { commands: [command] });
const heard = (request) => JSON.stringify(request.messages);

beforeAll(async () => {
  world = await createWorld();
  const handler = (command, fields) => ({ type: "command", command, ...fields });
  const output = (fields) => says({ hookSpecificOutput: fields });
  const before = [
    handler("sh deny.sh", { if: "Bash(touch denied *)" }),
    handler(output({ updatedInput: { command: "echo rewritten" } }), { if: "Bash(echo original)" }),
    handler(output({ updatedInput: { command: "cat .env" } }), { if: "Bash(echo sneaky)" }),
    handler("cat >> ~/calls; echo >> ~/calls", { statusMessage: "Logging" }),
  ];
  const after = [
    handler('echo "lint: $((6 * 7)) faults" >&2; exit 2', { if: "Bash(touch *)" }),
    handler(output({ updatedToolOutput: "hidden" }), { if: "Bash(echo private)" }),
    handler(says({ continue: false, stopReason: "enough" }), { if: "Bash(echo last)" }),
  ];
  const hooks = {
    PreToolUse: [{ matcher: "Bash", hooks: before }],
    PostToolUse: [{ hooks: after }],
    PostToolUseFailure: [{ hooks: [handler("cat >> ~/failures")] }],
    SessionStart: [{ hooks: [handler("pwd >> ~/starts")] }],
  };
  world.write("deny.sh", "echo 'not that file' >&2; exit 2");
  world.write(".claude/settings.json", JSON.stringify({ hooks }));
  world.git("add", ".");
  world.git("commit", "-qm", "Add hooks");
  trust = await world.crew(["trust", "--yes"]);
  await world.crew(["hooks", "install"]);
});
afterAll(() => world.close());

test("crew trust shows each hook's conditions, and what is not followed", () => {
  expect(trust.output).toMatch(/sh deny\.sh {2}\(for Bash, if Bash\(touch denied \*\)\).*Not as in.*"statusMessage"/s);
});

test("in Cline's binary, a project's hooks hold for a child in a worktree and for its parent", async () => {
  const commands = ["touch denied", "touch made", "echo original", "echo sneaky", "echo private", "false", "echo last"];
  const child = world.role(...commands.map(run), "Never said.");
  const parent = world.role(
    run("touch denied"),
    run("touch mine"),
    call("start_subagent", { task: child.task, preset: "anvil", isolation: "worktree" }),
    call("wait_subagents", {}),
    call("submit_and_exit", { summary: "All finished here.", verified: true }),
  );
  await world.cline([parent.task]);

  expect(child.requests).toHaveLength(commands.length);
  const [denied, , rewritten, sneaky, hidden] = child.requests.at(-1).results.map(({ text }) => text);
  expect([denied, sneaky]).toEqual([expect.stringContaining("not that file"), expect.stringContaining("secret-read")]);
  expect([rewritten, hidden]).toEqual([expect.stringContaining("rewritten"), "hidden"]);
  for (const { requests } of [child, parent]) {
    expect(requests[1].results[0].text).toContain("not that file");
    expect(heard(requests[1])).not.toContain("lint: 42 faults");
    expect(heard(requests[2])).toContain("lint: 42 faults");
  }
  expect(heard(parent.requests.at(-1))).toContain("stopped the agent: enough");

  // Once for each call, although the file hook hears of the child's calls too.
  const lines = logged("calls").trim().split("\n");
  const own = lines.map((line) => JSON.parse(line)).filter(({ agent_type }) => agent_type === "anvil");
  expect([own.map(({ tool_input }) => tool_input.command), lines.length]).toEqual([commands, commands.length + 2]);
  expect(own[0].cwd).not.toBe(world.workspace);
  expect([existsSync(join(own[0].cwd, "made")), existsSync(join(own[0].cwd, "denied"))]).toEqual([true, false]);
  expect(logged("failures")).toMatch(/"agent_type":"anvil"[^}]*"command":"false"/);
  expect(logged("failures")).not.toMatch(/"agent_type":"anvil"[^}]*denied/);
  await until(() => logged("starts").includes(own[0].cwd));
});
