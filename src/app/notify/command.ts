import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { redact } from "../../guard/redact.ts";
import { loadSettings, type SettingsSources } from "../../settings/load.ts";
import { shellFor } from "../../shell/invocation.ts";
import { attempt } from "../../system/attempt.ts";
import { afterAwake } from "../../system/awake-clock.ts";
import { type Environment, IS_WINDOWS } from "../../system/environment.ts";
import { killGroup } from "../../system/process-group.ts";
import { oneLine } from "../../text/clip.ts";
import { plain } from "../../text/plain.ts";

export const SUMMARY_CHARS = 500;
const TIMEOUT_SECONDS = 10;
const ERROR_CHARS = 300;
/** How long the last of its error output is awaited. Something that it started may hold the pipe open. */
const DRAIN_MS = 100;

/** Every launch reports broken settings. A project's must not silence the user's own command. */
export function notifyCommand(sources: SettingsSources): string | undefined {
  const settings =
    attempt(() => loadSettings(sources)) ?? attempt(() => loadSettings({ ...sources, projectFiles: [] }));
  return settings?.notify;
}

/** Not through `Shell`: this is the user's own command, which needs no sandbox and may outlive the process. */
export async function runNotifyCommand(command: string, event: object, cwd: string, env: Environment): Promise<void> {
  const child = spawn(shellFor(process.platform, env), ["-c", command], {
    cwd,
    env,
    detached: !IS_WINDOWS,
    windowsHide: true,
    stdio: ["pipe", "ignore", "pipe"],
  });
  // A command need not read its input.
  child.stdin.on("error", () => {}).end(`${JSON.stringify(event)}\n`);
  let errors = "";
  child.stderr.setEncoding("utf8").on("data", (more) => {
    errors = (errors + more).slice(-ERROR_CHARS * 4);
  });
  const { promise, resolve, reject } = Promise.withResolvers<string | undefined>();
  child.on("error", reject);
  child.on("exit", (code, signal) => resolve(code === 0 ? undefined : `ended with ${signal ?? `exit code ${code}`}`));
  const cancelTimer = afterAwake(TIMEOUT_SECONDS * 1000, () => {
    killGroup(child.pid);
    resolve(`did not end within ${TIMEOUT_SECONDS} s`);
  });
  try {
    const failure = await promise;
    if (!failure) return;
    await sleep(DRAIN_MS);
    throw new Error(`It ${failure}. ${oneLine(redact(plain(errors)), ERROR_CHARS)}`.trim());
  } finally {
    cancelTimer();
    child.stderr.destroy();
  }
}
