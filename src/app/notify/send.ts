import type { Ledger } from "../../ledger/ledger.ts";
import type { Run } from "../../ledger/run.ts";
import { attempt } from "../../system/attempt.ts";
import { isFolder } from "../../system/read-file.ts";
import { openProject, type ProjectOptions } from "../project.ts";
import { notifyCommand, runNotifyCommand } from "./command.ts";
import { notificationOf } from "./notification.ts";

/** Runs the `notify` command of the run's workspace, where there is one. Rejects with how it failed. */
export async function send(ledger: Ledger, run: Run, options: ProjectOptions): Promise<void> {
  const workspace = isFolder(run.workspace) ? run.workspace : options.paths.data;
  const { sources } = openProject(
    workspace === options.workspace ? options : { ...options, workspace, cwd: workspace },
  );
  const command = notifyCommand(sources);
  const { request } = run.progress;
  if (!command || (request && ledger.unanswered.isTold(run.id, request.id))) return;
  const ended = runNotifyCommand(command, notificationOf(ledger, run), workspace, options.env);
  // Only now that the command has started, so that a kill cannot leave the user untold.
  if (request) attempt(() => ledger.unanswered.setTold(run.id, request.id));
  await ended;
}
