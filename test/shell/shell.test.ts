import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { toolCallOf } from "../../src/cline/messages/calls.ts";
import { commandsToRun } from "../../src/cline/messages/tool-requests.ts";
import { invocationOf } from "../../src/shell/invocation.ts";
import { endProcesses, listProcesses } from "../../src/shell/processes.ts";
import { runShell } from "../../src/shell/run-shell.ts";
import { systemShell } from "../../src/shell/shell.ts";
import { folderWith } from "../support/folder.ts";
import { until } from "../support/world.ts";

const shell = systemShell();

function scratch() {
  const { at } = folderWith();
  const owner = randomUUID();
  onTestFinished(() => endProcesses(owner));
  const { signal } = new AbortController();
  const options = { cwd: at(), env: process.env, signal, timeoutSeconds: 60, maxOutputChars: 1000, owners: [owner] };
  const running = async () =>
    (await listProcesses(owner))
      .map(({ command }) => command)
      .sort()
      .join();
  return { at, owner, options, running, run: (command, more) => shell.run(command, { ...options, ...more }) };
}

function isAlive(pid) {
  try {
    return readFileSync(`/proc/${Number(pid)}/cmdline`).length > 0;
  } catch {
    return false;
  }
}

test.each([
  ["printf é; echo b >&2; echo c >/dev/stderr; printf d", 0, "éb\nc\nd"],
  ["cat; exit 7", 7, ""],
  ["cat <<'END'\n$a\nEND", 0, "$a\n"],
  ["printenv CLINE_CREW_COMMAND", 1, ""],
  ["trap 'kill 0' EXIT; echo done", expect.any(Number), "done\n"],
  ["kill -9 $$", 137, ""],
  ['[ "$PPID" -gt 1 ] && kill -9 "$PPID"', undefined, expect.any(String)],
  ["if", 2, expect.stringContaining("syntax error")],
])("%j gives its code and output", async (command, code, output) => {
  expect(await scratch().run(command)).toEqual({ code, output, timedOut: false });
});

test("a command gets the user's variables as they are", async () => {
  const { output } = await scratch().run("echo $line", { env: { ...process.env, line: "mine" } });
  expect(output).toBe("mine\n");
});

test.each([
  { commands: ["touch it"], command: "" },
  { commands: [], cmd: "touch it" },
  { commands: [""], command: "touch it" },
  { commands: [" ", { command: "touch", args: ["it"] }] },
])("an approval shows what %j runs", (input) => {
  expect(commandsToRun(input)).toEqual(["touch it"]);
  expect(toolCallOf("run_commands", input).description).toMatch(/touch.*it/);
});

test("what cannot be run is refused with the cause", async () => {
  const { run, at } = scratch();
  await expect(run("ls", { cwd: at("gone") })).rejects.toThrow(/gone: that folder does not exist/);
  await expect(run("a\0b")).rejects.toThrow("NUL");
  await expect(run(":".repeat(200_000))).rejects.toThrow("more than 130000 bytes");
});

test("long output keeps its start and its end", async () => {
  const { output } = await scratch().run("echo first; yes | head -c 50000000; echo last");
  expect(output).toMatch(/^first\n.*\[49999011 characters left out\].*last\n$/s);
  expect(output.length).toBeLessThan(1100);
});

test("a time-out gives the output so far, and ends what that command started and no more", async () => {
  const { run, running } = scratch();
  await run("sleep 981 &");
  const outcome = await run("echo so far; setsid sleep 982 & sleep 983", { timeoutSeconds: 1 });
  expect(outcome).toEqual({ code: undefined, timedOut: true, output: "so far\n" });
  expect(await running()).toBe("sleep 981");
});

test("an abort kills the command and rejects", async () => {
  const { run, running } = scratch();
  const abort = new AbortController();
  const outcome = run("sleep 984", { signal: abort.signal }).catch((error) => error);
  await until(async () => (await running()) === "sleep 984");
  abort.abort("Stopped.");
  expect([await outcome, await running()]).toEqual(["Stopped.", ""]);
});

test("background processes outlive their call, are listed, and end with their owner", async () => {
  const { run, running, owner } = scratch();
  const starts = ["sleep 971", "nohup sleep 972 >log 2>&1", "setsid sleep 973", "env -i sleep 974 >log 2>&1"];
  const pids = await Promise.all(starts.map(async (start) => (await run(`${start} & echo $!`)).output));
  await until(async () => (await running()) === "sleep 971,sleep 972,sleep 973,sleep 974");
  expect(pids.filter(isAlive)).toHaveLength(4);
  await endProcesses(owner);
  await until(() => !pids.some(isAlive));
});

test("the user's own daemon is spared where it has started a process with a command's environment", async () => {
  const { run, running, owner, at } = scratch();
  const serve = "until [ -s job ]; do sleep 0.01; done; env $(cat job) sleep 961 & exec sleep 962";
  const daemon = spawn("sh", ["-c", serve], { cwd: at(), detached: true, stdio: "ignore" });
  onTestFinished(() => void daemon.kill());
  await run("env | grep ^CLINE_CREW_CHILD_OF= >job");
  await until(async () => (await running()).includes("sleep 961"));
  expect(await running()).toBe("sleep 961");
  await endProcesses(owner);
  expect([await running(), isAlive(daemon.pid)]).toEqual(["", true]);
});

test("a background process can go on printing after its call", async () => {
  const { run, at } = scratch();
  await run("(until [ -e go ]; do sleep 0.01; done; seq 300000 && touch printed) &");
  await run("touch go");
  await until(() => existsSync(at("printed")));
});

test("a check leaves nothing running, and says how it failed", async () => {
  const { owners: _, ...options } = scratch().options;
  const failure = await runShell(shell, "setsid sleep 975 & echo $!; exit 4", options);
  expect(failure).toMatch(/^It exited with 4\.\n\d+$/);
  await until(() => !isAlive(failure.split("\n")[1]));
  expect(await runShell(shell, "sleep 976", { ...options, timeoutSeconds: 0.1 })).toBe("It did not end within 0.1 s.");
  expect(await runShell(shell, "true", options)).toBeUndefined();
});

test("Windows gets PowerShell, the newer one where it is installed, and the command in no argument", () => {
  const { at } = folderWith({ "pwsh.exe": "" });
  const command = 'npm test -- "a b"';
  const { program, args, variables } = invocationOf(command, "mark", "win32", {});
  expect([program, Object.values(variables)]).toEqual(["powershell.exe", [command]]);
  expect(args.join(" ")).not.toMatch(/"|npm/);
  expect(invocationOf(command, "mark", "win32", { Path: at() }).program).toBe(at("pwsh.exe"));
});
