import type { Command } from "commander";
import type { Paths } from "../../cline/files/paths.ts";

export function addDoctorCommands(program: Command, paths: Paths): void {
  program
    .command("doctor")
    .description("find out why a plugin, a hook or the crew does not run")
    .option("--extensions-dir <dir>", "an editor's extensions folder, in place of the usual ones")
    .option("--json", "as JSON", false)
    .action(async (options) => (await import("./doctor.ts")).doctorCommand(paths, options));

  program
    .command("check")
    .description("run a plugin as Cline would, and show what it registers, its logs and its faults")
    .argument("<dir>", "the plugin's folder, or its one file")
    .option("--provider <id>", "for a plugin that is limited to some providers")
    .option("--model <id>", "for a plugin that is limited to some models")
    .option("--json", "as JSON", false)
    .action(async (dir, options) => (await import("./doctor.ts")).checkCommand(paths, dir, options));
}
