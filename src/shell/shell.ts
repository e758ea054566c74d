import { type ChildProcess, execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { afterAwake } from "../system/awake-clock.ts";
import { CHILD_MARK, type Environment } from "../system/environment.ts";
import { messageOf } from "../system/errors.ts";
import { Excerpt } from "./excerpt.ts";
import { invocationOf } from "./invocation.ts";
import { endProcesses, markOf, watchProcesses } from "./processes.ts";

/** Linux refuses a longer variable. */
const MAX_COMMAND_BYTES = 130_000;
/** How long output is awaited from a shell that is gone without its end mark. Something else may hold it open. */
const DRAIN_MS = 500;

export interface ShellOptions {
  cwd: string;
  env: Environment;
  /** Kills the command, and makes the run reject. */
  signal: AbortSignal;
  timeoutSeconds: number;
  /** Of longer output, the start and the end are kept. */
  maxOutputChars: number;
  /** Who answers for what the command leaves running. Absent: that ends with the command. */
  owners?: readonly string[];
  /** The scratch worktree that it runs in, which a sandbox lets it write in place of the run's own folder. */
  worktree?: { path: string; repo: string; origin?: string };
}

export interface ShellResult {
  /** Absent where its shell was killed. */
  code?: number;
  timedOut: boolean;
  /** Both streams, in the order in which they were written. */
  output: string;
}

/** Children's commands, checks and `prepare` all go through this. */
export interface Shell {
  /** Resolves when the command has ended, whatever it has left in the background. Rejects where it cannot start. */
  run(command: string, options: ShellOptions): Promise<ShellResult>;
}

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Environment;
}

/** Starts a command's shell. The process that it returns gives that shell's output, and has its marks. */
export type StartShell = (launch: Launch) => ChildProcess;

/** Bash, or PowerShell on Windows. Without `start`, it has the user's own rights. */
export function systemShell(platform = process.platform, start = startDirectly(platform)): Shell {
  return {
    async run(command, options) {
      options.signal.throwIfAborted();
      if (command.includes("\0") || Buffer.byteLength(command) > MAX_COMMAND_BYTES)
        throw new Error(`A command cannot hold a NUL character or more than ${MAX_COMMAND_BYTES} bytes.`);
      const id = randomUUID();
      const endWatch = options.owners ? undefined : watchProcesses(id);
      try {
        const child = start(launchOf(command, id, options, platform));
        const outcome = await outcomeOf(child, id, options, platform, () => kill(child, id, platform));
        options.signal.throwIfAborted();
        return outcome;
      } catch (error) {
        options.signal.throwIfAborted();
        const cause = existsSync(options.cwd) ? messageOf(error) : "that folder does not exist";
        throw new Error(`The shell could not be started in ${options.cwd}: ${cause}`);
      } finally {
        if (endWatch) await endProcesses(id).finally(endWatch);
      }
    },
  };
}

function launchOf(command: string, id: string, { cwd, env, owners = [] }: ShellOptions, platform: NodeJS.Platform) {
  const { program, args, variables } = invocationOf(command, id, platform, env);
  const marks = [env[CHILD_MARK] ?? "", ...[id, ...owners].map(markOf)].join("");
  return { program, args, cwd, env: { ...env, ...variables, [CHILD_MARK]: marks } };
}

function startDirectly(platform: NodeJS.Platform): StartShell {
  return ({ program, args, cwd, env }) =>
    spawn(program, args, {
      cwd,
      env,
      // On Windows that would open a console.
      detached: platform !== "win32",
      windowsHide: true,
      stdio: ["ignore", "pipe", platform === "win32" ? "pipe" : "ignore"],
    });
}

async function kill(child: ChildProcess, id: string, platform: NodeJS.Platform): Promise<void> {
  if (platform !== "win32") await endProcesses(id);
  else if (child.exitCode === null)
    await new Promise((done) =>
      execFile("taskkill", ["/pid", `${child.pid}`, "/t", "/f"], { windowsHide: true }, done),
    );
  child.kill("SIGKILL");
}

async function outcomeOf(
  child: ChildProcess,
  endMark: string,
  options: ShellOptions,
  platform: NodeJS.Platform,
  kill: () => Promise<void>,
) {
  const { signal, timeoutSeconds, maxOutputChars } = options;
  const { promise: ended, resolve: end, reject } = Promise.withResolvers<number | undefined>();
  const excerpt = new Excerpt(maxOutputChars);
  const ending = new RegExp(`${endMark}(\\d+)\n`);
  /** The newest output, in which the end mark may have begun. */
  let held = "";
  let isOver = false;
  const read = (text: string) => {
    if (isOver) return;
    held += text;
    const found = ending.exec(held);
    const cut = found?.index ?? Math.max(0, held.length - endMark.length - 4);
    excerpt.add(held.slice(0, cut));
    held = found ? "" : held.slice(cut);
    isOver = found !== null;
    if (found) end(Number(found[1]));
  };
  const streams = [child.stdout, child.stderr].filter((stream) => stream !== null);
  for (const stream of streams) stream.setEncoding("utf8").on("data", read);

  let killed: Promise<void> | undefined;
  let timedOut = false;
  const stop = () => {
    killed ??= kill();
  };
  let cancelTimer = afterAwake(timeoutSeconds * 1000, () => {
    timedOut = true;
    stop();
  });
  signal.addEventListener("abort", stop);
  // The relay ends well even where the command's shell was killed, so only the end mark can report success.
  const endUnmarked = (code: number | null) => end((platform === "win32" ? code : code || null) ?? undefined);
  child.on("error", reject).on("close", endUnmarked);
  child.on("exit", (code) => {
    cancelTimer();
    if (!isOver) cancelTimer = afterAwake(DRAIN_MS, () => endUnmarked(code));
  });
  try {
    const code = await ended;
    await killed;
    excerpt.add(held);
    return { code: timedOut ? undefined : code, timedOut, output: `${excerpt}` };
  } finally {
    isOver = true;
    cancelTimer();
    signal.removeEventListener("abort", stop);
    for (const stream of streams) stream.destroy();
    child.unref();
  }
}
