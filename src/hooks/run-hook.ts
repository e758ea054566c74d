import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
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

/** Runs a hook file as Cline's CLI would: by its first line, with or without the executable bit. */
export function adoptedCommand(file: string): string[] {
  if (file.endsWith(".ps1"))
    return [IS_WINDOWS ? "powershell" : "pwsh", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", file];
  const start = readFileSync(file, "latin1").slice(0, 200);
  if (start.includes("\0")) return [file];
  return [...(/^#!(.+)/.exec(start)?.[1]?.trim().split(/\s+/) ?? ["bash"]), file];
}

/** Resolves to the reason where the hook cannot start. Its input is a file, since a pipe would keep us waiting. */
export async function startInBackground(
  [program = "", ...args]: readonly string[],
  input: string,
  { cwd, env }: { cwd: string; env: Environment },
): Promise<string | undefined> {
  const folder = mkdtempSync(join(tmpdir(), "crew-hook-"));
  writeFileSync(join(folder, "input"), input);
  const stdin = openSync(join(folder, "input"), "r");
  try {
    const child = spawn(program, args, {
      cwd,
      env,
      detached: true,
      windowsHide: true,
      stdio: [stdin, "ignore", "ignore"],
    });
    await once(child, "spawn");
    return void child.unref();
  } catch (error) {
    return `it could not be started: ${messageOf(error)}`;
  } finally {
    closeSync(stdin);
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Never rejects. At the time limit it ends the hook and all that the hook started. */
export function runHook(
  [program = "", ...args]: readonly string[],
  input: string,
  { cwd, env, timeoutMs, signal }: { cwd: string; env: Environment; timeoutMs: number; signal?: AbortSignal },
): Promise<HookOutcome> {
  const outcome: HookOutcome = { code: null, stdout: "", stderr: "" };
  if (timeoutMs <= 0 || signal?.aborted)
    return Promise.resolve({ ...outcome, fault: "the time ran out before its turn" });
  return new Promise((resolve) => {
    const child = spawn(program, args, { cwd, env, detached: !IS_WINDOWS, windowsHide: true });
    let timer = setTimeout(() => end(`it did not answer within ${(timeoutMs / 1000).toFixed(1)} s`), timeoutMs);

    const abort = () => end("the run was stopped");
    signal?.addEventListener("abort", abort);

    function end(fault?: string): void {
      signal?.removeEventListener("abort", abort);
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
