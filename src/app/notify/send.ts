import type { Ledger } from "../../ledger/ledger.ts";
import type { Run } from "../../ledger/run.ts";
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
  if (command) await runNotifyCommand(command, notificationOf(ledger, run), workspace, options.env);
}
