import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { PACKAGE_ROOT } from "../cline/package.ts";
import { resolvePaths } from "../cline/paths.ts";
import { printable } from "../text/clip.ts";
import { messageOf } from "../text/errors.ts";
import { install, readPackage, uninstall } from "./install.ts";
import { currentWorkspace } from "./workspace.ts";

const paths = resolvePaths(process.env);
const say = (text: string) => console.log(printable(text));
/** Loaded on demand, so that installing works on a Node without SQLite. */
const ledgerCommands = () => import("./ledger-commands.ts");
const pluginsFolder = (project?: boolean) => (project ? join(currentWorkspace(), ".cline", "plugins") : paths.plugins);

const program = new Command("crew")
  .description("Background subagents for Cline.")
  .version(String(readPackage(PACKAGE_ROOT).version))
  .showHelpAfterError("Run crew --help for usage.");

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

for (const verdict of ["approve", "deny"] as const) {
  program
    .command(verdict)
    .description(`${verdict} a subagent's waiting edit or command`)
    .argument("[id]", "the request's id, or the run's id or label; not needed when only one is waiting here")
    .action(async (id) => say((await ledgerCommands()).decideCommand(paths, verdict, id)));
}

program
  .command("clean")
  .description("remove the runs and handoffs of old conversations")
  .option("--older-than <days>", "how long a conversation must have been idle", parseDays, 30)
  .option("--dry-run", "only say what would go", false)
  .action(async ({ olderThan, dryRun }) => say((await ledgerCommands()).cleanCommand(paths, olderThan, dryRun)));

function parseDays(text: string): number {
  if (!/^\d+(\.\d+)?d?$/.test(text)) throw new InvalidArgumentError("Give a number of days, such as 7.");
  return Number.parseFloat(text);
}

try {
  await program.parseAsync();
} catch (error) {
  const lacksSqlite = (error as NodeJS.ErrnoException).code === "ERR_UNKNOWN_BUILTIN_MODULE";
  console.error(
    `crew: ${lacksSqlite ? `This needs Node 22.13 or later, not ${process.version}.` : printable(messageOf(error))}`,
  );
  process.exitCode = 1;
}
