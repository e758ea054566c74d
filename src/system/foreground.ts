import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { attempt } from "./attempt.ts";

/** Whether this process may use its terminal's keyboard. The system stops a background job that tries. */
export function isInForeground(): boolean {
  if (process.platform === "win32") return true;
  const [own, foreground] = attempt(processGroups) ?? [];
  return own !== undefined && own === foreground;
}

/** The group of this process, and the one that has its terminal. */
function processGroups(): (string | undefined)[] {
  if (process.platform !== "linux")
    return execFileSync("ps", ["-o", "pgid=,tpgid=", "-p", String(process.pid)], { encoding: "utf8" })
      .trim()
      .split(/\s+/);
  const stat = readFileSync("/proc/self/stat", "utf8");
  const [, , own, , , foreground] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return [own, foreground];
}
