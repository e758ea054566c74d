import { join } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { Paths } from "../../cline/files/paths.ts";
import { install, uninstall } from "../install.ts";
import { say } from "../terminal.ts";
import { currentWorkspace } from "../workspace.ts";

export function addSetUpCommands(program: Command, paths: Paths): void {
  const pluginsFolder = (project?: boolean) =>
    project ? join(currentWorkspace(), ".cline", "plugins") : paths.plugins;

  program
    .command("install")
    .description("put the plugin where Cline finds it")
    .option("--project", "for this workspace only")
    .action(({ project }) => say(`Installed in ${install(pluginsFolder(project))}. New Cline sessions have the crew.`));

  program
    .command("uninstall")
    .description("remove the plugin; runs, handoffs and settings stay")
    .option("--project", "from this workspace")
    .action(({ project }) => {
      const removed = uninstall(pluginsFolder(project));
      const hint = !project && " For a copy in this workspace, add --project.";
      say(removed ? `Removed ${removed}.` : `Nothing to remove in ${pluginsFolder(project)}.${hint || ""}`);
    });

  program
    .command("vscode")
    .description("work on Cline's extension for VS Code and its forks")
    .command("repair")
    .description("make the extension load plugins, those of any opened repository included")
    .option("--extensions-dir <folder>", "look here, not in the editors' usual folders")
    .option("--dry-run", "only say what would be done")
    .option("--undo", "remove what a repair added")
    .option("--yes", "do not ask")
    .action(async (options) => (await import("../vscode-repair.ts")).repairCommand(options));

  program
    .command("clean")
    .description("remove the runs and handoffs of old conversations")
    .option("--older-than <days>", "how long a conversation must have been idle", parseDays, 30)
    .option("--dry-run", "only say what would go", false)
    .action(async ({ olderThan, dryRun }) =>
      say(await (await import("../ledger-commands.ts")).cleanCommand(paths, olderThan, dryRun)),
    );
}

function parseDays(text: string): number {
  if (!/^\d+(\.\d+)?d?$/.test(text)) throw new InvalidArgumentError("Give a number of days, such as 7.");
  return Number.parseFloat(text);
}
