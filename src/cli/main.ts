import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { PACKAGE_ROOT } from "../cline/package.ts";
import { resolvePaths } from "../cline/paths.ts";
import { printable } from "../text/clip.ts";
import { messageOf } from "../text/errors.ts";
import { addDoctorCommands } from "./doctor-commands.ts";
import type { Outcome } from "./guard-commands.ts";
import { install, readPackage, uninstall } from "./install.ts";
import { addMcpCommands } from "./mcp-commands.ts";
import { examples, parseCount, say } from "./terminal.ts";
import { addWatchCommands } from "./watch-commands.ts";
import { addWebCommands } from "./web-commands.ts";
import { addWorkCommands } from "./work-commands.ts";
import { currentWorkspace } from "./workspace.ts";

const WRONG_USAGE = 2;
const paths = resolvePaths(process.env);
/** Loaded on demand, so that installing works on a Node without SQLite. */
const ledgerCommands = () => import("./ledger-commands.ts");
const guardCommands = () => import("./guard-commands.ts");
const pluginsFolder = (project?: boolean) => (project ? join(currentWorkspace(), ".cline", "plugins") : paths.plugins);

const program = new Command("crew")
  .description("Background subagents for Cline.")
  .version(String(readPackage(PACKAGE_ROOT).version))
  .showHelpAfterError("Run crew --help for usage.")
  .addHelpText("after", examples('crew run "Fix the failing test"', "crew watch", "crew doctor", "crew help run"))
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : WRONG_USAGE));

// A reader such as head may leave before all is written.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE" && !/^(run|send|mcp)$/.test(program.args[0] ?? "")) process.exit();
});

addWorkCommands(program, paths);
addWatchCommands(program, paths);
addMcpCommands(program, paths);
addWebCommands(program, paths);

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
    .action(async (id) => say(await (await ledgerCommands()).decideCommand(paths, verdict, id)));
}

program
  .command("clean")
  .description("remove the runs and handoffs of old conversations")
  .option("--older-than <days>", "how long a conversation must have been idle", parseDays, 30)
  .option("--dry-run", "only say what would go", false)
  .action(async ({ olderThan, dryRun }) => say(await (await ledgerCommands()).cleanCommand(paths, olderThan, dryRun)));

program
  .command("trust")
  .description("let this project's settings, presets, workflows, hooks and plugins apply in full, until they change")
  .option("--yes", "do not ask")
  .option("--revoke", "withdraw the trust")
  .action(async (options) => say(await (await import("./trust-command.ts")).trustCommand(paths, options)));

for (const kind of ["agents", "skills"] as const) {
  program
    .command(kind)
    .description(`list the ${kind} that are found, where from, what they override and each problem`)
    .option("--json", "as JSON", false)
    .action(async ({ json }) => console.log((await import("./catalog-commands.ts")).listCommand(paths, kind, json)));
}

const create = program.command("new").description("write a starter file");
for (const kind of ["agent", "skill"] as const) {
  create
    .command(kind)
    .description(`write a starter ${kind} in this workspace`)
    .argument("<name>")
    .option("--global", "for every workspace", false)
    .action(async (name, { global }) => say((await import("./starters.ts")).writeStarter(paths, kind, name, global)));
}

addDoctorCommands(program, create, paths);

const guard = program.command("guard").description("look into the guard, or answer it");
guard
  .command("explain")
  .description("say what the guard makes of a shell command, without running it")
  .argument("<command>")
  .option("--read-only", "as for a read-only subagent", false)
  .action(async (command, { readOnly }) =>
    tell(await (await guardCommands()).explainCommand(paths, command, readOnly)),
  );
guard
  .command("test")
  .description("check the policy files, and each rule against its examples")
  .action(async () => tell(await (await guardCommands()).testCommand(paths)));
guard
  .command("allow")
  .description("let a held call run once")
  .argument("[id]", "not needed when only one is waiting here")
  .action(async (id) => tell((await guardCommands()).allowCommand(paths, id)));
guard
  .command("log")
  .description("show what the guard stopped in this workspace, with secrets redacted")
  .option("-n, --limit <count>", "how many entries", parseCount, 50)
  .option("--all", "of every workspace", false)
  .option("--events", "with the file hook's other events", false)
  .option("--json", "as JSON", false)
  .action(async (options) => tell((await guardCommands()).logCommand(paths, options)));

const hooks = program.command("hooks").description("run the guard as Cline's file hook, also in the VS Code extension");
hooks
  .command("install")
  .description("write the hook files")
  .option("--global", "for every workspace")
  .option("--adopt", "keep a hook that is already there running behind ours")
  .option("--agents-md", "also state the rules in this workspace's AGENTS.md")
  .action(async (options) => tell(await (await guardCommands()).installHooks(paths, options)));
hooks
  .command("uninstall")
  .description("remove the hook files, and put adopted hooks back")
  .option("--global", "those for every workspace")
  .action(async ({ global }) => tell((await guardCommands()).uninstallHooks(paths, global)));

program
  .command("vscode")
  .description("work on Cline's extension for VS Code and its forks")
  .command("repair")
  .description("make the extension load plugins, those of any opened repository included")
  .option("--extensions-dir <folder>", "look here, not in the editors' usual folders")
  .option("--dry-run", "only say what would be done")
  .option("--undo", "remove what a repair added")
  .option("--yes", "do not ask")
  .action(async (options) => (await import("./vscode-repair.ts")).repairCommand(options));

// bin/crew.mjs answers this one from a smaller bundle. It is here for --help.
program.command("hook").description("answer one event on standard input; the hook files call this").argument("<event>");

function tell({ text, failed }: Outcome): void {
  say(text);
  if (failed) process.exitCode = 1;
}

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
