import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { type Environment, IS_WINDOWS } from "../system/environment.ts";
import { messageOf } from "../system/errors.ts";
import { killGroup } from "../system/process-group.ts";

const MAX_OUTPUT_CHARS = 1 << 20;
/** After a hook exits, something that it left running may hold its output open. */
const DRAIN_MS = 200;

export interface HookOutcome {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Why it did not run to its end. */
  fault?: string;
}

export function shellCommand(command: string): string[] {
  if (IS_WINDOWS) return ["powershell", "-NoProfile", "-NonInteractive", "-Command", command];
  return [existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh", "-c", command];
}

/** Runs a hook file as Cline's CLI would: by its first line, with or without the executable bit. */
export function adoptedCommand(file: string): string[] {
  if (file.endsWith(".ps1"))
    return [IS_WINDOWS ? "powershell" : "pwsh", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", file];
  const start = readFileSync(file, "latin1").slice(0, 200);
  if (start.includes("\0")) return [file];
  return [...(/^#!(.+)/.exec(start)?.[1]?.trim().split(/\s+/) ?? ["bash"]), file];
}

/** Never rejects. At the time limit it ends the hook and all that the hook started. */
export function runHook(
  [program = "", ...args]: readonly string[],
  input: string,
  { cwd, env, timeoutMs }: { cwd: string; env: Environment; timeoutMs: number },
): Promise<HookOutcome> {
  const outcome: HookOutcome = { code: null, stdout: "", stderr: "" };
  if (timeoutMs <= 0) return Promise.resolve({ ...outcome, fault: "the time ran out before its turn" });
  return new Promise((resolve) => {
    const child = spawn(program, args, { cwd, env, detached: !IS_WINDOWS, windowsHide: true });
    let timer = setTimeout(() => end(`it did not answer within ${(timeoutMs / 1000).toFixed(1)} s`), timeoutMs);

    function end(fault?: string): void {
      clearTimeout(timer);
      if (fault) killGroup(child.pid);
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      child.unref();
      resolve({ ...outcome, fault });
    }

    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        outcome[name] += text;
        if (outcome[name].length > MAX_OUTPUT_CHARS) end("it printed too much");
      });
    }
    child.on("error", (error) => end(`it could not be started: ${messageOf(error)}`));
    child.on("exit", (code) => {
      outcome.code = code;
      clearTimeout(timer);
      timer = setTimeout(end, DRAIN_MS);
    });
    child.on("close", () => end());
    // A hook need not read its input.
    child.stdin.on("error", () => {}).end(input);
  });
}
