import { type Command, InvalidArgumentError } from "commander";
import type { Paths } from "../../cline/files/paths.ts";
import { parseCount, say } from "../terminal.ts";

export function addSetUpCommands(program: Command, paths: Paths): void {
  program
    .command("install")
    .description("put the plugin where Cline finds it")
    .option("--project", "for this workspace only")
    .action(async ({ project }) => (await import("./install.ts")).installCommand(paths, project));

  program
    .command("uninstall")
    .description("remove the plugin; runs, handoffs and settings stay")
    .option("--project", "from this workspace")
    .action(async ({ project }) => (await import("./install.ts")).uninstallCommand(paths, project));

  program
    .command("vscode")
    .description("work on Cline's extension for VS Code and its forks")
    .command("repair")
    .description("make the extension load plugins, those of any opened repository included")
    .option("--extensions-dir <folder>", "look here, not in the editors' usual folders")
    .option("--dry-run", "only say what would be done")
    .option("--undo", "remove what a repair added")
    .option("--yes", "do not ask")
    .action(async (options) => (await import("./vscode.ts")).repairCommand(options));

  program
    .command("clean")
    .description("remove the runs and handoffs of old conversations")
    .option("--older-than <days>", "how long a conversation must have been idle", parseDays, 30)
    .option("--dry-run", "only say what would go", false)
    .action(async ({ olderThan, dryRun }) =>
      say(await (await import("./clean.ts")).cleanCommand(paths, olderThan, dryRun)),
    );

  const mcp = program
    .command("mcp")
    .description("serve the crew's tools to an MCP client on standard input and output")
    .option("--workspace <folder>", "the project; default: what the client names, or else this folder")
    .option("--timeout <seconds>", "how long the client lets a call take; default: Cline's setting, or 60", parseCount)
    .option("--unless-plugin", "offer Cline nothing where it runs the plugin")
    .action(async (options) => (await import("./mcp.ts")).serve(paths, options));
  mcp
    .command("install")
    .description("add the server to Cline's MCP settings")
    .action(async () => (await import("./mcp.ts")).editSettings(paths, "installServer"));
  mcp
    .command("uninstall")
    .description("remove it from them")
    .action(async () => (await import("./mcp.ts")).editSettings(paths, "uninstallServer"));
}

function parseDays(text: string): number {
  if (!/^\d+(\.\d+)?d?$/.test(text)) throw new InvalidArgumentError("Give a number of days, such as 7.");
  return Number.parseFloat(text);
}
