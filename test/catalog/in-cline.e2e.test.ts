import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { createWorld, toolNames } from "../support/world.ts";

let world, parent;
beforeAll(async () => {
  world = await createWorld();
  execFileSync("git", ["init", "-q"], { cwd: world.workspace });
  parent = await (await startHost(world)).session();
});
afterAll(() => world.close());

const agent = (path, fields) => world.write(path, `---\n${fields}\n---\nYou are a guest.`);
const run = (command) => ({ tool: "run_commands", input: { commands: [command] } });
const made = (path) => existsSync(join(world.workspace, path));
const listed = async (kind) => JSON.parse((await world.crew([kind, "--json"])).output);

test("a Claude agent that is not valid YAML runs by its spoken name, within its scope", async () => {
  agent(".claude/agents/g.md", "name: Git Keeper\ndescription: Use: for git\ntools: Bash(git:*), Zap\nmodel: opus");
  const tries = ["git status && touch a", "git status $(touch a)", "env touch a", "sh -c 'touch a'", "git status > a"];
  const child = world.role({ calls: [run("git init -q inner"), ...tries.map(run)] }, "ok");
  const started = await parent.call("start_subagent", { task: child.task, preset: "git keeper" });
  await parent.wait(started.sessionId);
  expect(started.notes.join()).toMatch(/no match for Zap.*asks for the model "opus".*uses the parent's model/);
  expect(toolNames(child.requests[0]).filter((name) => /files|edit|commands|search/.test(name))).toEqual([
    "run_commands",
  ]);
  expect(child.requests[1].results.map(({ text }) => text.includes("tool-scope"))).toEqual([
    false,
    ...tries.map(() => true),
  ]);
  expect([made("inner/.git"), made("a")]).toEqual([true, false]);
});

test("a lead starts only the presets that it names, and they keep to its scope", async () => {
  agent(".claude/agents/lead.md", "tools: Agent(anvil, oracle), Bash(git:*), Edit(docs/**)");
  const edit = (path) => ({ tool: "editor", input: { path: join(world.workspace, path), new_text: "x" } });
  const worker = world.role({ calls: [run("touch b"), edit("b"), edit("docs/b")] }, "ok");
  const start = (preset) => call("start_subagent", { task: worker.task, preset });
  const lead = world.role(start("inquisitor"), start("anvil"), call("wait_subagents", {}), "ok");
  await parent.run({ task: lead.task, preset: "lead" });
  expect(lead.requests[1].results[0].text).toContain("You may start: anvil, oracle");
  expect([made("b"), made("docs/b")]).toEqual([false, true]);
});

test("a deny list hides what it names, refuses what it matches, and keeps the rest", async () => {
  agent(".opencode/agent/calm.md", "tools:\n  bash: false\n  search_code*: false");
  world.write(".agents/skills/tea/SKILL.md", "Brew.");
  world.write(".agents/skills/tea/times.txt", "Three minutes.");
  const calls = [
    run("touch c"),
    { tool: "search_codebase", input: { queries: ["guest"] } },
    { tool: "get_skill", input: { name: "tea", file: "times.txt" } },
  ];
  const child = world.role({ calls }, "ok");
  await parent.run({ task: child.task, preset: "calm" });
  expect(toolNames(child.requests[0])).toContain("editor");
  expect(toolNames(child.requests[0])).not.toContain("run_commands");
  const [, searched, skill] = child.requests[1].results.map(({ text }) => text);
  expect([made("c"), searched, skill]).toEqual([
    false,
    expect.stringContaining("may not use"),
    expect.stringContaining("Three"),
  ]);
});

test("crew agents shows origins, overrides and problems; crew trust arms a foreign file until it changes", async () => {
  const path = agent(".claude/agents/team/oracle.md", "description: Mine\ntools: Read, Edit");
  const broken = agent(".github/agents/broken.agent.md", "tools: [");
  const oracle = async () => (await listed("agents")).agents.find(({ name }) => name === "oracle");
  expect(await oracle()).toMatchObject({ description: "Mine", path, source: "project", tools: ["read_files"] });
  const { output } = await world.crew(["agents"]);
  expect(output).toMatch(/oracle \(project\) .*oracle\.md\n {2}Mine\n.*\n {2}overrides .*agents\/oracle\.md/);
  expect(output).toContain(`error: ${broken}:2: not valid YAML`);

  expect((await world.crew(["trust", "--yes"])).output).toContain(".claude/agents/team/oracle.md: read_files, editor");
  expect((await oracle()).tools).toContain("editor");
  agent(".claude/agents/team/oracle.md", "tools: Read, Edit, Bash");
  expect((await oracle()).tools).not.toContain("editor");
});

test.each(["agent", "skill"])("crew new %s writes a file that loads, and never overwrites one", async (kind) => {
  expect((await world.crew(["new", kind, "Night Owl"])).code).toBe(0);
  const { [`${kind}s`]: entries, problems } = await listed(`${kind}s`);
  const { path } = entries.find(({ name }) => name === "Night Owl");
  expect(problems.filter((problem) => problem.path === path)).toEqual([]);
  expect(await world.crew(["new", kind, "night-owl"])).toEqual({ code: 1, output: `crew: ${path} already exists.\n` });
  expect((await world.crew(["new", kind, "../up"])).output).toContain("cannot be a name");
});
