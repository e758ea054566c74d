import { spawn } from "node:child_process";
import { dirname } from "node:path";
import type { AppKind } from "../../cline/files/parent-app.ts";
import type { Paths } from "../../cline/files/paths.ts";
import type { Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import type { Choices } from "../choices.ts";
import { DETACHED_SCRIPT } from "./script.ts";

const ASSIGNMENT = "CLINE_CREW_DETACHED";
const KEPT_ERROR_CHARS = 600;
/** How often each of the two processes starts the other again. */
export const MAX_RESTARTS = 5;
/** For the ledger, where a suspended process holds it. Nobody waits for these processes, and an end would need the user. */
export const PATIENCE = Infinity;

/** Inside Cline, the program that runs us is Cline's own binary or an editor, and must be told to run a script. */
const RUNTIME = process.versions.bun
  ? { flags: ["--no-env-file", "--no-install", "--config=/dev/null"], variables: { BUN_BE_BUN: "1" } }
  : {
      flags: ["--disable-warning=ExperimentalWarning"],
      variables: process.versions.electron ? { ELECTRON_RUN_AS_NODE: "1" } : {},
    };

/** What a detached run's processes are told. Like the keys in their environment, it is never written down. */
export interface Assignment {
  runId: string;
  paths: Paths;
  workspace: string;
  cwd: string;
  sdkUrl: string;
  app?: AppKind;
  choices: Choices;
  /** The keeper's host id, for its host and for a keeper that takes its place. */
  keeper?: string;
  /** For a keeper that takes another's place: the lock of the host that is already at work. */
  host?: string;
  /** How often the host has been started again. */
  restarts?: number;
}

export interface Exit {
  /** Absent where it was killed. */
  code?: number;
  /** The signal, or the end of what it wrote to standard error. */
  cause: string;
}

/** Starts a process in a session of its own, which no terminal's signal reaches. It is `ready` once it says so. */
export function startProcess(role: "keeper" | "host", assignment: Assignment, env: Environment) {
  const child = spawn(process.execPath, [...RUNTIME.flags, DETACHED_SCRIPT, role, assignment.runId], {
    // Not the project's folder, where Bun would look for settings.
    cwd: dirname(assignment.paths.hosts),
    env: { ...env, ...RUNTIME.variables, [ASSIGNMENT]: JSON.stringify(assignment) },
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let errors = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    errors = (errors + text).slice(-KEPT_ERROR_CHARS);
  });
  return {
    ready: new Promise<void>((resolve) => child.stdout.on("data", () => resolve())),
    exited: new Promise<Exit>((resolve) => {
      child.on("error", (error) => resolve({ code: 1, cause: messageOf(error) }));
      // Not `close`, which a process that has inherited its output could put off for ever.
      child.on("exit", (code, signal) =>
        setTimeout(
          () => resolve({ code: code ?? undefined, cause: signal ?? (errors.trim() || `exit code ${code}`) }),
          50,
        ),
      );
    }),
    /** Lets this process exit before it. */
    leave(): void {
      child.stdout.destroy();
      child.stderr.destroy();
      child.unref();
    },
  };
}

export function sayReady(): void {
  process.stdout.write("ready\n");
}

/** Takes out of `env` what `startProcess` put in, so that no command of the run inherits it. */
export function takeAssignment(env: Record<string, string | undefined>): Assignment {
  const json = env[ASSIGNMENT];
  if (!json) throw new Error("Only the crew starts this program. Use crew run --detach.");
  for (const name of [ASSIGNMENT, ...Object.keys(RUNTIME.variables)]) delete env[name];
  return JSON.parse(json);
}
