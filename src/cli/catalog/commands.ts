import type { Command } from "commander";
import type { Paths } from "../../cline/files/paths.ts";
import { say } from "../terminal.ts";

export function addCatalogCommands(program: Command, paths: Paths): void {
  for (const kind of ["agents", "skills"] as const) {
    program
      .command(kind)
      .description(`list the ${kind} that are found, where from, what they override and each problem`)
      .option("--json", "as JSON", false)
      .action(async ({ json }) => console.log((await import("./list.ts")).listCommand(paths, kind, json)));
  }

  const create = program.command("new").description("write a starter agent, skill, workflow or plugin");
  for (const kind of ["agent", "skill", "workflow"] as const) {
    create
      .command(kind)
      .description(`write a starter ${kind} in this workspace`)
      .argument("<name>")
      .option("--global", "for every workspace", false)
      .action(async (name, { global }) => say((await import("./new.ts")).writeStarter(paths, kind, name, global)));
  }

  create
    .command("plugin")
    .description("write a TypeScript plugin for Cline, with a test")
    .argument("<dir>")
    .action(async (dir) => say((await import("./new-plugin.ts")).writePlugin(dir)));
}
