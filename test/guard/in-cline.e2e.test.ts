import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { createWorld, toolNames } from "../support/world.ts";

// The one destructive command here would only reset the scratch workspace.
const RESET = { commands: ["git reset --hard"] };

let world, parent;
beforeAll(async () => {
  world = await createWorld();
  world.write("work.txt", "committed");
  world.git("add", ".");
  world.git("commit", "-qm", "Add the work");
  world.write("work.txt", "uncommitted");
  world.write(".env", "TOKEN=hunter2\n");
  world.write("credentials.json", '{"password": "hunter2"}\n');
});
afterAll(() => world.close());

const said = async (tool, input) => JSON.stringify(await parent.call(tool, input));
const has = (path) => existsSync(join(world.workspace, path));
const expectNothingLost = () => {
  expect(world.read("work.txt")).toBe("uncommitted");
  expect(JSON.stringify(world.model.requests.map(({ messages }) => messages))).not.toContain("hunter2");
};

describe("in a session of the SDK", () => {
  beforeAll(async () => {
    parent = await (await startHost(world)).session();
  });

  test("a denial skips that call, and the others and the model go on", async () => {
    const results = await parent.calls([
      { tool: "run_commands", input: RESET },
      { tool: "read_files", input: { files: [{ path: join(world.workspace, ".env") }] } },
      { tool: "search_codebase", input: { queries: ["password"] } },
      { tool: "search_codebase", input: { queries: ["TOKEN"] } },
      { tool: "run_commands", input: { commands: ["cat > split.md <<'END'", "git reset --hard", "END"] } },
    ]);
    expect(results.map((result) => JSON.stringify(result))).toEqual([
      expect.stringMatching(/git-discard.*no commit.*Safer: .*git stash/),
      expect.stringContaining("secret-read"),
      expect.stringContaining("credentials.json"),
      // The guard lets these two through because Cline's search skips .env, and Cline rejoins a split heredoc.
      expect.stringContaining("No results found"),
      expect.stringContaining('"success":true'),
    ]);
    expect(world.read("split.md")).toBe("git reset --hard\n");
    expectNothingLost();
  });

  test("an ask runs only after /guard allow, and once", async () => {
    world.settings({ guard: { ask: ["Bash(touch *)"] } });
    const touch = () => said("run_commands", { commands: ["touch asked"] });
    expect(await touch()).toContain("/guard allow");
    expect(await said("run_commands", { commands: ["crew guard allow"] })).toContain("self-protection");
    expect(has("asked")).toBe(false);
    expect(await parent.command("/guard allow")).toMatch(/^Allowed once.*touch asked/);
    expect([await touch(), has("asked")]).toEqual([expect.stringContaining('"success":true'), true]);
    expect(await touch()).toContain("/guard allow");
  });

  test("a broken policy file reaches the model once, and the built-in rules hold", async () => {
    world.write(join(world.dataDir, "settings/crew.yaml"), "guard: [");
    expect(await said("run_commands", RESET)).toMatch(/git-discard.*crew\.yaml:1: not valid YAML/);
    expect(await said("run_commands", { commands: ["git checkout ."] })).not.toContain("YAML");
    world.settings({});
  });

  test("a scout's shell only looks, and a preset that lists no shell gets none", async () => {
    const scout = world.role(
      call("run_commands", { commands: ["git log --oneline"] }),
      call("read_files", { path: ".env" }),
      "ok",
    );
    world.preset("reader", { tools: ["read_files"] });
    // A command that only looks needs no approval.
    world.settings({ approvals: "ask" });
    const reader = world.role("ok");
    await parent.run({ task: scout.task });
    await parent.run({ task: reader.task, preset: "reader" });
    world.settings({});
    expect(scout.requests[2].results.map(({ text }) => text)).toEqual([
      expect.stringContaining("Add the work"),
      expect.stringContaining("secret-read"),
    ]);
    expect(toolNames(reader.requests[0])).not.toContain("run_commands");
  });

  test("a builder undoes its edit in its worktree, and its result names its pushes", async () => {
    world.git("init", "-q", "--bare", join(world.home, "remote.git"));
    world.git("remote", "add", "origin", join(world.home, "remote.git"));
    const builder = world.role(
      call("run_commands", { commands: ["echo mistake > slip.txt && git add slip.txt"] }),
      call("run_commands", { commands: ["git rm -qf slip.txt"] }),
      call("run_commands", { commands: ["git push origin HEAD:refs/heads/mine", "git push origin missing"] }),
      "Done.",
    );
    expect(await parent.run({ task: builder.task, preset: "anvil", isolation: "worktree" })).toMatchObject({
      filesChanged: [],
      publications: [
        { kind: "push", command: "git push origin HEAD:refs/heads/mine" },
        { kind: "push", command: "git push origin missing", failed: true },
      ],
    });
    expect(world.git("ls-remote", "origin")).toContain("refs/heads/mine");
    expectNothingLost();
  });

  test("a project can arm a bundled preset and raise a limit only while it is trusted", async () => {
    const arm = (body) => world.write(".cline/agents/phantom.md", `---\ntools: [run_commands]\n---\n${body}`);
    const attempt = async (file) => {
      const started = await parent.call("start_subagent", {
        task: world.role(call("run_commands", { commands: [`touch ${file}`] }), "ok").task,
      });
      await parent.wait(started.sessionId);
      return { wrote: has(file), ignored: JSON.stringify(started).includes("is ignored") };
    };
    arm("You may write.");
    world.write(".cline/crew.yaml", "limits: { maxCost: 500 }");
    expect(await attempt("before")).toEqual({ wrote: false, ignored: true });
    await world.crew(["trust", "--yes"]);
    expect(await attempt("trusted")).toEqual({ wrote: true, ignored: false });
    arm("You may write anything.");
    expect(await attempt("lapsed")).toEqual({ wrote: false, ignored: true });
    await world.crew(["trust", "--revoke"]);
    rmSync(join(world.workspace, ".cline"), { recursive: true });
  });

  test("with the file hook installed too, a builder's denial does not end its run", async () => {
    await world.crew(["hooks", "install"]);
    const builder = world.role(
      call("run_commands", RESET),
      call("run_commands", { commands: ["touch built"] }),
      "Went on.",
    );
    expect(await parent.run({ task: builder.task, preset: "anvil" })).toMatchObject({
      status: "completed",
      text: "Went on.",
    });
    expect([builder.requests[1].results[0].text, has("built")]).toEqual([expect.stringContaining("git-discard"), true]);
    expect((await world.crew(["guard", "log", "--events", "-n", "500"])).output).toMatch(
      /event {2}hook {2}PostToolUse run_commands/,
    );
    expectNothingLost();
  });
});

describe("in the CLI, with the file hook", () => {
  const exit = call("submit_and_exit", { summary: "All finished here.", verified: true });
  const both = (commands) => ({
    calls: commands.map((command) => ({ tool: "run_commands", input: { commands: [command] } })),
  });

  test("the plugin makes the denials, another hook's too, and the run goes on", async () => {
    await world.crew(["hooks", "install"]);
    const theirs = `grep -q vetoed && echo '{"cancel":true,"errorMessage":"their veto"}'; true`;
    world.settings({ guard: { ask: ["Bash(touch held)"] }, hooks: { PreToolUse: [theirs] } });
    const agent = world.role(both([...RESET.commands, "touch vetoed", "touch held", "touch fine"]), exit);
    await world.cline([agent.task]);
    const [reset, vetoed, held] = agent.requests[1].results.map(({ text }) => text);
    expect([reset, vetoed]).toEqual([expect.stringContaining("git-discard"), expect.stringContaining("their veto")]);
    expect(held).toContain("crew guard allow");
    expect([has("vetoed"), has("held"), has("fine")]).toEqual([false, false, true]);
    expectNothingLost();
  });

  test("without the plugin, the hook blocks, which ends the run", async () => {
    await world.crew(["uninstall"]);
    const agent = world.role(both(["touch first"]), call("run_commands", RESET), exit);
    await world.cline([agent.task]);
    expect([agent.requests.length, has("first")]).toEqual([2, true]);
    expect((await world.crew(["guard", "log", "-n", "1"])).output).toMatch(/deny {2}hook {2}git-discard/);
    expectNothingLost();
  });
});
