import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { isWrapper } from "./invocation.ts";

// An owner is any name: a command's, a run's id or a worktree's path. Its mark is inherited through the environment, so
// any process can find what it started, whatever `nohup` or `setsid` did. Windows does not show another's environment.

export interface RunningProcess {
  pid: number;
  command: string;
}

export const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

const digestOf = (owner: string) => createHash("sha256").update(owner).digest("hex").slice(0, 16);

export const markOf = (owner: string) => `crew-${digestOf(owner)}.`;

/**
 * It is a shell script because it must also work when this process has been killed. It names targets as `kill` does.
 * A marked leader stands for its whole group, which brings in a process that has cleared or overwritten its environment.
 * Any other stands for itself: the user's editor or build daemon may have started it with a command's environment.
 */
const FIND = `
mark="crew-$OWNER."
read_group() { read -r stat <"$1/stat" && set -- \${stat##*) } && [ "$1" != Z ] && group=$3; }
target() { if [ "$1" = "$group" ]; then echo "-$1"; else echo "$1"; fi; }
targets() {
  if [ -r /proc/self/environ ]; then
    for file in $(grep -lsF "$mark" /proc/[0-9]*/environ); do at=\${file%/*}; read_group "$at" && target "\${at##*/}"; done
  else
    ps -AEww -o pgid= -o pid= -o command= | while read -r group pid line; do case $line in *"$mark"*) target "$pid"; esac; done
  fi
}`;

/** It looks again, because a process may have started another meanwhile. */
const END = `
for round in 1 2 3 4 5 6 7 8; do
  found=$(targets)
  [ "$found" ] || break
  for it in $found; do [ "\${it#-}" -gt 1 ] && kill -s KILL -- "$it"; done
done`;

const LIST = `
found=$(printf '%s ' $(targets))
[ "$found" = " " ] && exit
is_marked() { case " $found" in *" -$group "* | *" $1 "*) ;; *) false; esac; }
if [ -r /proc/self/environ ]; then
  for at in /proc/[0-9]*; do
    read_group "$at" && is_marked "\${at##*/}" && printf '%s %s\\n' "\${at##*/}" "$(tr '\\0\\n' '  ' <"$at/cmdline")"
  done
else
  ps -Aww -o pgid= -o pid= -o command= | while read -r group pid line; do is_marked "$pid" && printf '%s\\n' "$pid $line"; done
fi`;

/** `output` never rejects: where the script cannot run, commands work all the same. */
function start(script: string, owner: string) {
  if (process.platform === "win32") return { output: Promise.resolve("") };
  const env = { PATH: SYSTEM_PATH, OWNER: digestOf(owner) };
  const shell = spawn("/bin/sh", ["-c", FIND + script], {
    cwd: "/",
    env,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  let text = "";
  shell.stdin?.on("error", () => {});
  shell.stdout?.setEncoding("utf8").on("data", (more) => {
    text += more;
  });
  const output = new Promise<string>((resolve) =>
    shell.on("error", () => resolve("")).on("close", () => resolve(text)),
  );
  return { input: shell.stdin, output };
}

export async function endProcesses(owner: string): Promise<void> {
  await start(END, owner).output;
}

export async function listProcesses(owner: string): Promise<RunningProcess[]> {
  const lines = (await start(LIST, owner).output).matchAll(/^(\d+) +(\S.*)$/gm);
  return [...lines]
    .map(([, pid, command = ""]) => ({ pid: Number(pid), command: command.trim() }))
    .filter(({ command }) => !isWrapper(command))
    .sort((a, b) => a.pid - b.pid);
}

/** Ends the owner's processes if this process or thread dies, however it does, before the returned function is called. */
export function watchProcesses(owner: string): () => void {
  const { input } = start(`\nread -r _ && exit${END}`, owner);
  return () => void input?.end("\n");
}
