import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { endingsOf, kill, killKeeper, stateOf, untilIdle } from "../support/detached.ts";
import { createWorld, gate, STALL, until } from "../support/world.ts";

const EXIT = call("submit_and_exit", { summary: "All finished here.", verified: true });

test("a subagent that Cline's binary detaches outlives it and a kill, under the guard, and needs no node", async () => {
  const world = await createWorld();
  onTestFinished(() => world.close());
  world.settings({ detach: true });
  // Bun would obey both if it were started here.
  world.write("bunfig.toml", 'preload = ["./missing.js"]\n');
  world.write("bin/node", "#!/bin/sh\nexit 1\n", 0o755);
  const shell = (command) => call("run_commands", { commands: [command] });
  const afterExit = gate(shell("sleep 5004"));
  const child = world.role(
    afterExit,
    shell("cat ~/.ssh/id_rsa"),
    shell('echo "$MY_KEY,$BUN_BE_BUN" | rev > seen.txt'),
    "late result",
  );
  const start = (input) => call("start_subagent", input).calls;
  const parent = world.role(
    call("start_subagent", { task: world.role(STALL).task, label: "tied", detach: false, notifyParent: false }),
    { calls: [...start({ task: child.task, preset: "anvil", label: "free" }), ...EXIT.calls] },
  );
  const env = { MY_KEY: "key-of-the-terminal", PATH: `${join(world.workspace, "bin")}:${world.env.PATH}` };
  const { code, output } = await world.cline([parent.task], { env });
  expect(code, output).toBe(0);
  expect(parent.requests).toHaveLength(2);
  expect(output).toMatch(/tied was interrupted\. To go on: crew send crew_\w+ "Go on\."/);

  const [{ id }] = world.query("SELECT id FROM runs WHERE label = 'free'");
  afterExit.open();
  await until(() => world.processes().includes("sleep 5004"));
  const { pid } = await stateOf(world, id);
  await killKeeper(world, pid);
  await kill(pid);
  expect(await world.crew(["attach", id])).toMatchObject({ code: 0, stdout: "late result\n" });
  expect(child.requests[2].results.at(-1).text).toMatch(/guard/i);
  expect([...world.read("seen.txt").trim()].reverse().join("")).toBe("key-of-the-terminal,");
  expect(endingsOf(world, id)).toEqual(["completed"]);
  await untilIdle(world);
  expect(spawnSync("grep", ["-rl", env.MY_KEY, world.home], { encoding: "utf8" })).toMatchObject({
    status: 1,
    stdout: "",
  });
});
