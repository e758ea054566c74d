import type { Command } from "commander";
import type { Paths } from "../../cline/files/paths.ts";
import { parseCount } from "../terminal.ts";

export function addWorkerCommands(program: Command, paths: Paths): void {
  program
    .command("worker")
    .description("do the jobs that other machines send with crew run --workers")
    .option("--slots <count>", "how many jobs at once", parseCount, 2)
    .option("--name <name>", "how runs show this worker; default: the host's name and the process id")
    .action(async (options) => (await import("./worker.ts")).workerCommand(paths, options));
}
