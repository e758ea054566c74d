import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { withSandbox } from "../support/sandbox.ts";
import { shell } from "../support/steps.ts";
import { until } from "../support/world.ts";

const test = withSandbox();

/** `sh tool.sh NAME` makes the file NAME in the scratch home, where the guard cannot see it. */
async function setUp({ hasNamespaces = true } = {}) {
  const world = await createFakeWorld();
  onTestFinished(() => world.close());
  world.write("tool.sh", 'touch "$HOME/$1"');
  if (!hasNamespaces) {
    const bwrap = world.write(join(world.home, "bin/bwrap"), "#!/bin/sh\necho No permissions >&2; exit 1", 0o755);
    world.env.PATH = `${dirname(bwrap)}:${world.env.PATH}`;
  }
  const parent = await (await startHost(world, { OPENAI_API_KEY: "made-up" })).session();
  async function run(preset, step, input = {}) {
    const child = world.role(step, "ok");
    const started = await parent.call("start_subagent", { task: child.task, preset, notifyParent: false, ...input });
    const result = started.error ? undefined : await parent.wait(started.sessionId);
    return { ...started, result, heard: result && child.lastResult().text };
  }
  return { world, parent, run, made: (name) => existsSync(join(world.home, name)) };
}

test("auto confines a read-only shell and leaves a builder alone, and off confines nothing", async () => {
  const { world, run, made } = await setUp();
  const scout = await run("phantom", shell("sh tool.sh scout", "node -p 6*7", "git reset --hard"));
  expect(scout.sandbox).toBe("on, with read-only files and no network.");
  for (const text of ["Your shell is read-only.", '"42\\n"', "Blocked by the crew guard"])
    expect(scout.heard).toContain(text);
  expect((await run("anvil", shell("sh tool.sh builder"))).sandbox).toContain("not used. `sandbox: on`");

  world.settings({ sandbox: "off" });
  const plain = await run("phantom", shell("node -p 6*7"));
  expect(plain).toMatchObject({
    sandbox: expect.stringMatching(/^off/),
    heard: expect.stringContaining("read-only-shell"),
  });
  expect([made("scout"), made("builder")]).toEqual([false, true]);
});

test("auto confines a detached run's builders and steps", async () => {
  const { world, made } = await setUp();
  const builder = world.role(shell("sh tool.sh builder; echo a > a"), "ok");
  const steps = { build: { task: builder.task, preset: "anvil" }, step: { run: "sh tool.sh step; true" } };
  world.workflow("w", { steps });
  const { output, stdout } = await world.crew(["run", "--detach", "-w", "w"]);
  expect(output).toContain("Sandbox: on, with writes kept");
  expect((await world.crew(["attach", stdout.trim()])).code).toBe(0);
  expect(builder.lastResult().text).toContain("Blocked by the crew sandbox");
  expect([made("builder"), made("step"), world.read("a")]).toEqual([false, false, "a\n"]);
});

test("on covers commands, the editor, checks, prepare and shell steps, and leaves nothing in the workspace", async () => {
  const { world, run, made } = await setUp();
  world.git("add", ".");
  world.git("commit", "-qm", "Add the tool");
  world.settings({ sandbox: "on", worktrees: { prepare: "sh tool.sh prepare; true" } });
  const builder = await run("anvil", shell("sh tool.sh command; echo a > a"));
  expect(builder.sandbox).toBe("on, with writes kept to the workspace, and an open network.");
  expect(builder.result.filesChanged).toEqual(["a"]);
  await until(() => `${readdirSync(world.workspace).sort()}` === ".git,a,tool.sh");

  const edit = (path) => ({ calls: [{ tool: "editor", input: { path, new_text: "x" } }] });
  expect((await run("anvil", edit(join(world.home, "editor")))).heard).toContain("Blocked by the crew sandbox");
  expect((await run("anvil", edit(join(world.workspace, "b")))).result.filesChanged).toEqual(["b"]);
  const { heard: variables } = await run("phantom", shell("env"));
  expect([variables.includes(`HOME=${world.home}`), variables.includes("made-up")]).toEqual([true, false]);

  const builds = world.role(shell("echo c > c"), "ok");
  const check = { run: "sh tool.sh check; true" };
  const steps = {
    build: { task: builds.task, preset: "anvil", isolation: "worktree", check },
    step: { run: "sh tool.sh step; true" },
  };
  world.workflow("w", { steps });
  const { output } = await world.crew(["run", "-w", "w", "--check", "sh tool.sh verify; true", "go"]);
  expect(output).toContain("Sandbox: on, with writes kept");
  expect(world.read("c")).toBe("c\n");
  const names = ["command", "editor", "prepare", "check", "step", "verify"];
  expect(names.filter(made)).toEqual([]);
  const { output: log } = await world.crew(["guard", "log", "-n", "50"]);
  for (const name of names)
    expect(log).toMatch(new RegExp(`sandbox-write +write ${world.home}/${name}, .* to sandbox.write`));
});

test("on covers a run on a branch, which commits", async () => {
  const { world, made } = await setUp();
  world.git("add", ".");
  world.git("commit", "-qm", "Add the tool");
  world.settings({ sandbox: "on", worktrees: { prepare: "sh tool.sh prepare; true" } });
  world.workflow("w", { steps: { step: { run: "sh tool.sh step; echo a > a && git add a && git commit -m Add" } } });
  expect(await world.crew(["run", "-w", "w", "--branch", "done"])).toMatchObject({ code: 0 });
  expect([world.git("show", "done:a"), made("prepare"), made("step")]).toEqual(["a\n", false, false]);
  expect((await world.crew(["guard", "log"])).output).toContain(`write ${world.home}/prepare`);
});

test("where it cannot start, on refuses every launch, and auto says so and goes on as without it", async () => {
  const { world, parent, run } = await setUp({ hasNamespaces: false });
  const scout = await run("phantom", shell("node -p 6*7"));
  expect(scout.sandbox).toMatch(/^none, because bubblewrap cannot start \(No permissions\)\. Allow it/);
  expect(scout.heard).toContain("read-only-shell");

  world.settings({ sandbox: "on" });
  world.workflow("w", { steps: { step: { run: "true" } } });
  const refusals = [
    (await run("anvil", shell("true"))).error,
    (await parent.call("message_subagent", { sessionId: scout.sessionId, prompt: "Go on." })).error,
    (await world.crew(["run", "-w", "w"])).output,
  ];
  for (const refusal of refusals) expect(refusal).toContain("`sandbox: on`, but bubblewrap cannot start");
  expect(world.query("SELECT status FROM runs")).toEqual([{ status: "completed" }]);
});
