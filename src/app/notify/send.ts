import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { redact } from "../../guard/redact.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Run } from "../../ledger/run.ts";
import { loadSettings } from "../../settings/load.ts";
import { shellFor } from "../../shell/invocation.ts";
import { attempt } from "../../system/attempt.ts";
import { afterAwake } from "../../system/awake-clock.ts";
import { type Environment, IS_WINDOWS } from "../../system/environment.ts";
import { killGroup } from "../../system/process-group.ts";
import { isFolder } from "../../system/read-file.ts";
import { oneLine } from "../../text/clip.ts";
import { plain } from "../../text/plain.ts";
import { openProject, type ProjectOptions } from "../project.ts";
import { notificationOf } from "./notification.ts";

const TIMEOUT_SECONDS = 10;
const ERROR_CHARS = 300;
/** How long the last of its error output is awaited. Something that it started may hold the pipe open. */
const DRAIN_MS = 100;

/** Runs the `notify` command of the run's workspace, where there is one. Rejects with how it failed. */
export async function send(ledger: Ledger, run: Run, options: ProjectOptions): Promise<void> {
  const workspace = isFolder(run.workspace) ? run.workspace : options.paths.data;
  const { sources } = openProject(
    workspace === options.workspace ? options : { ...options, workspace, cwd: workspace },
  );
  // Every launch reports broken settings. A project's must not silence the user's own command.
  const settings =
    attempt(() => loadSettings(sources)) ?? attempt(() => loadSettings({ ...sources, projectFiles: [] }));
  if (settings?.notify)
    await runWithInput(settings.notify, `${JSON.stringify(notificationOf(ledger, run))}\n`, workspace, options.env);
}

/** Not through `Shell`: this is the user's own command, which needs no sandbox and may outlive the process. */
async function runWithInput(command: string, input: string, cwd: string, env: Environment): Promise<void> {
  const child = spawn(shellFor(process.platform, env), ["-c", command], {
    cwd,
    env,
    detached: !IS_WINDOWS,
    windowsHide: true,
    stdio: ["pipe", "ignore", "pipe"],
  });
  // A command need not read its input.
  child.stdin.on("error", () => {}).end(input);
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
