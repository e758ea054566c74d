import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../settings/load.ts";

const HEAD_CHARS = 2_000;
const TAIL_CHARS = 6_000;
/** After a command exits, something that left its process group may hold its output open. */
const DRAIN_MS = 500;

/** Kills its own process group once standard input closes, as it also does when this process is killed. */
const WATCHED = `exec 3<&0 </dev/null; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$0" -c "$1" 3<&- 2>&1`;

export interface CommandOptions {
  cwd: string;
  env: Environment;
  timeoutSeconds: number;
  signal: AbortSignal;
}

/** Runs a shell command of the user's. Resolves to nothing on success, and else to how it ended and what it printed. */
export function failureOf(command: string, options: CommandOptions): Promise<string | undefined> {
  const { cwd, env, timeoutSeconds, signal } = options;
  signal.throwIfAborted();
  const shell = existsSync("/bin/bash") ? "/bin/bash" : "sh";
  const child = spawn(shell, ["-c", WATCHED, shell, command], { cwd, env, detached: true, windowsHide: true });
  const output = new Excerpt();
  let ending: string | undefined;
  const kill = () => child.stdin.end();
  let timer = setTimeout(() => {
    ending = `It did not end within ${timeoutSeconds} s.`;
    kill();
  }, timeoutSeconds * 1000);
  signal.addEventListener("abort", kill);
  child.stdin.on("error", () => {});
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => output.add(text));

  return new Promise<string | undefined>((resolve, reject) => {
    const end = () => (signal.aborted ? reject(signal.reason) : resolve(ending && `${ending}\n${output}`.trim()));
    child.on("error", (error) => reject(new Error(`${shell} could not be started in ${cwd}: ${error.message}`)));
    child.on("exit", (code, killedBy) => {
      if (code !== 0) ending ??= code === null ? `It was killed by ${killedBy}.` : `It exited with ${code}.`;
      kill();
      clearTimeout(timer);
      timer = setTimeout(end, DRAIN_MS);
    });
    child.on("close", end);
  }).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", kill);
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  });
}

/** The start and the end of a stream of any length. */
class Excerpt {
  #text = "";
  #dropped = 0;

  add(text: string): void {
    this.#text += text;
    const excess = this.#text.length - HEAD_CHARS - TAIL_CHARS;
    if (excess <= 0) return;
    this.#dropped += excess;
    this.#text = this.#text.slice(0, HEAD_CHARS) + this.#text.slice(-TAIL_CHARS);
  }

  toString(): string {
    const gap = this.#dropped > 0 ? `\n[${this.#dropped} characters left out]\n` : "";
    const text = this.#text.slice(0, HEAD_CHARS) + gap + this.#text.slice(HEAD_CHARS);
    return stripVTControlCharacters(text).toWellFormed();
  }
}
