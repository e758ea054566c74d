import { execSync } from "node:child_process";
import { attempt } from "./attempt.ts";

/** Whether this process has a terminal that reads whole lines, which it does not under a full-screen program. */
export function isTerminalInLineMode(): boolean {
  const modes = attempt(() => execSync("stty -a </dev/tty", { stdio: "pipe", encoding: "utf8", windowsHide: true }));
  return /\sicanon\b/.test(modes ?? "");
}
