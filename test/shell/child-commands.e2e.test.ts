import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { commandGuarantees } from "../support/commands.ts";
import { startHost } from "../support/host.ts";
import { shell } from "../support/steps.ts";
import { createWorld, STALL, toolNames, until } from "../support/world.ts";

let world, host, parent;
beforeAll(async () => {
  world = await createWorld();
  host = await startHost(world);
  parent = await host.session();
});
afterAll(() => world.close());

const isRunning = (command) => world.processes().includes(command);
const inputFor = (role, input) => ({ task: role.task, preset: "anvil", notifyParent: false, ...input });
async function requestFor(preset) {
  const child = world.role("ok");
  const { notes } = await parent.run(inputFor(child, { preset }));
  return { ...child.requests[0], notes };
}

commandGuarantees(() => ({ world, parent }));

test("a preset sets the time, which an untrusted project can only shorten", async () => {
  const secondsOf = async (preset) =>
    (await requestFor(preset)).tools.find(({ name }) => name === "run_commands").description.match(/(\d+) seconds/)[1];
  world.preset("patient", { commandTimeoutSeconds: 1800 });
  world.write(".cline/agents/long.md", "---\ncommandTimeoutSeconds: 900\n---\nWork.");
  world.write(".cline/agents/short.md", "---\ncommandTimeoutSeconds: 20\n---\nWork.");
  expect([await secondsOf("patient"), await secondsOf("long"), await secondsOf("short")]).toEqual([
    "1800",
    "600",
    "20",
  ]);
  await world.crew(["trust", "--yes"]);
  expect(await secondsOf("long")).toBe("900");
});

test("a child gets no run_commands where its preset or Cline's settings forbid it", async () => {
  world.preset("listed", { tools: ["read_files"] });
  world.preset("denied", { disallowedTools: ["Bash"] });
  for (const preset of ["listed", "denied"]) expect(toolNames(await requestFor(preset))).not.toContain("run_commands");
  const file = join(world.dataDir, "settings/global-settings.json");
  const usual = { telemetryOptOut: true, autoUpdateEnabled: false };
  world.write(file, JSON.stringify({ ...usual, disabledTools: ["run_commands"] }));
  const request = await requestFor("anvil").finally(() => world.write(file, JSON.stringify(usual)));
  expect(toolNames(request)).not.toContain("run_commands");
});

test("a worktree that is removed unchanged takes its processes along", async () => {
  const child = world.role(shell("sleep 951 &"), "ok");
  expect((await parent.run(inputFor(child, { isolation: "worktree" }))).notes).toBeUndefined();
  expect([child.lastResult().value[0].success, isRunning("sleep 951")]).toEqual([true, false]);
});

test("stopping everything also ends what completed children left running", async () => {
  world.workflow("serve", { steps: { a: { preset: "anvil", task: world.role(shell("sleep 958 &"), "ok").task } } });
  expect((await world.crew(["run", "-w", "serve"])).output).toMatch(/left running: crew stop crew_\w+/);
  expect(isRunning("sleep 958")).toBe(true);
  expect((await world.crew(["stop", "--all"])).output).toContain("What it left running is stopped.");
  await until(() => !isRunning("sleep 958"));
  expect((await world.crew(["stop", "--all"])).output).toContain("Nothing is running here.");

  await parent.run(inputFor(world.role(shell("sleep 959 &"), "ok")));
  expect(isRunning("sleep 959")).toBe(true);
  expect(await parent.command("/crew stop all")).toContain("left running");
  await until(() => !isRunning("sleep 959"));
});

test("kill -9 ends a running child's processes; a completed child's last until a later merge or discard", async () => {
  const leave = async (number) =>
    (
      await parent.run(
        inputFor(world.role(shell(`touch ${number}; sleep ${number} &`), "ok"), { isolation: "worktree" }),
      )
    ).sessionId;
  const [merged, discarded] = [await leave(952), await leave(953)];
  const child = world.role(shell("setsid sleep 954 & nohup env -i HOME=$HOME sleep 955 &"), STALL);
  await parent.start(inputFor(child));
  await until(() => child.requests.length === 2 && isRunning("sleep 954") && isRunning("sleep 955"));
  await host.kill();
  await until(() => !isRunning("sleep 954") && !isRunning("sleep 955"));
  const left = () => [isRunning("sleep 952"), isRunning("sleep 953")];
  expect(left()).toEqual([true, true]);
  expect((await world.crew(["merge", merged])).code).toBe(0);
  expect(left()).toEqual([false, true]);
  expect((await world.crew(["discard", discarded])).code).toBe(0);
  expect(left()).toEqual([false, false]);
});

test("Ctrl-C ends what the steps of a workflow started, the completed ones too", async () => {
  const [first, second] = [world.role(shell("sleep 956 &"), "ok"), world.role(shell("nohup sleep 957 &"), STALL)];
  const steps = { a: { preset: "anvil", task: first.task }, b: { preset: "anvil", task: second.task, needs: ["a"] } };
  world.workflow("two", { steps });
  const running = world.crew(["run", "-w", "two"]);
  await until(() => second.requests.length === 2 && isRunning("sleep 956") && isRunning("sleep 957"));
  running.child.kill("SIGINT");
  expect((await running).output).not.toContain("Left running");
  await until(() => !isRunning("sleep 956") && !isRunning("sleep 957"));
  expect(JSON.stringify(world.query("SELECT * FROM runs"))).not.toContain("(sleep 956)");
});
