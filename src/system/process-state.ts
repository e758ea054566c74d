import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { attempt } from "./attempt.ts";
import { IS_WINDOWS } from "./environment.ts";

/** Whether this process may use its terminal's keyboard. The system stops a background job that tries. */
export function isInForeground(): boolean {
  const state = stateOf(process.pid);
  return IS_WINDOWS || (state !== undefined && state.group === state.foregroundGroup);
}

/** Windows does not tell. A process that has ended and awaits its parent does not count. */
export function isKnownToLive(pid: number): boolean {
  return /^[^ZX]/.test(stateOf(pid)?.code ?? "");
}

/** Names, for the user, the process that has a write lock on `file`. Only Linux tells which it is. */
export function describeHolder(file: string): string {
  const pid = attempt(() => {
    const lock = new RegExp(` WRITE +(\\d+) \\w+:\\w+:${statSync(file, { bigint: true }).ino} `);
    return Number(lock.exec(readFileSync("/proc/locks", "utf8"))?.[1]);
  });
  if (!pid) return "another process, which may be suspended";
  const isSuspended = /^t/i.test(stateOf(pid)?.code ?? "");
  return `process ${pid}${isSuspended ? `, which is suspended (fg or kill -CONT ${pid} continues it)` : ""}`;
}

function stateOf(pid: number) {
  if (IS_WINDOWS) return undefined;
  return attempt(() => {
    if (process.platform === "linux") {
      const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
      const [code, , group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      return { code, group, foregroundGroup };
    }
    const line = execFileSync("ps", ["-o", "state=,pgid=,tpgid=", "-p", String(pid)], { encoding: "utf8" });
    const [code, group, foregroundGroup] = line.trim().split(/\s+/);
    return { code, group, foregroundGroup };
  });
}
