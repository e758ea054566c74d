import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import { type BirpcReturn, createBirpc } from "birpc";
import { PACKAGE_ROOT } from "../../cline/files/package.ts";
import { within } from "../../system/deadline.ts";
import { type Environment, IS_WINDOWS } from "../../system/environment.ts";
import { killGroup } from "../../system/process-group.ts";
import { clip } from "../../text/clip.ts";
import { IMPORT_MS, type ProbeEvents, type ProbeFunctions, SETUP_MS } from "./protocol.ts";

/** On top of Cline's own limits: for importing the SDK on a busy machine, and for a builder's samples. */
const PATIENCE_MS = 30_000;
const RELEASE_MS = 5_000;
const MAX_LOG_LINES = 50;
const MAX_LOG_CHARS = 500;

interface Running {
  child: ChildProcess;
  remote: BirpcReturn<ProbeFunctions, ProbeEvents>;
  /** Rejects when the process ends. */
  ended: Promise<never>;
}

/** How long Cline gives a plugin to be imported and set up. */
export function loadBudgetMs(env: Environment): number {
  const chosen = Number(env.CLINE_PLUGIN_IMPORT_TIMEOUT_MS);
  const importMs = Number.isFinite(chosen) && chosen > 0 ? chosen : IMPORT_MS;
  return env.CLINE_PLUGIN_MODE?.trim() === "sandbox" ? importMs : importMs + SETUP_MS;
}

/** Cline's loader in a process of its own, which is replaced when a plugin ends or blocks it. */
export class Probe {
  readonly #env: Environment;
  readonly #cwd: string;
  #running?: Running;
  #logs: string[] = [];
  #unshown = 0;

  constructor(env: Environment, cwd: string) {
    this.#env = env;
    this.#cwd = cwd;
  }

  /** Rejects if the process ends or falls silent. */
  async ask<T>(
    question: (remote: Running["remote"]) => Promise<T>,
    limitMs = PATIENCE_MS + loadBudgetMs(this.#env),
  ): Promise<T> {
    this.#running ??= this.#start();
    const { remote, ended } = this.#running;
    try {
      return await within(limitMs, Promise.race([question(remote), ended]));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Lets the loaded plugin clean up, and returns what it has logged. */
  async release(): Promise<string[]> {
    if (this.#running) await this.ask((remote) => remote.release(), RELEASE_MS).catch(() => {});
    const logs = [...this.#logs.splice(0), ...(this.#unshown > 0 ? [`and ${this.#unshown} more`] : [])];
    this.#unshown = 0;
    return logs;
  }

  /** Also ends whatever the plugins have started. */
  close(): void {
    killGroup(this.#running?.child.pid);
    this.#running = undefined;
  }

  #start(): Running {
    const child = fork(join(PACKAGE_ROOT, "dist", "probe.mjs"), [import.meta.resolve("@cline/core")], {
      cwd: this.#cwd,
      // Without its cache the transpiler writes nothing beside a plugin, and the time is that of a first load.
      env: { ...this.#env, JITI_FS_CACHE: "false", NODE_NO_WARNINGS: "1" },
      execArgv: [],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      serialization: "advanced",
      detached: !IS_WINDOWS,
    });
    const ended = new Promise<never>((_, reject) => {
      child.on("error", reject);
      child.on("exit", (code, signal) => reject(new Error(`the process ended with ${signal ?? `code ${code}`}`)));
    });
    ended.catch(() => {});
    const log = (line: string) => {
      if (this.#logs.length < MAX_LOG_LINES) this.#logs.push(clip(line, MAX_LOG_CHARS));
      else this.#unshown++;
    };
    const remote = createBirpc<ProbeFunctions, ProbeEvents>(
      { log },
      { post: (message) => child.send(message), on: (receive) => child.on("message", receive), timeout: -1 },
    );
    return { child, remote, ended };
  }
}
