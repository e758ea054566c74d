import { Command } from "commander";
import { PACKAGE_ROOT } from "../cline/files/package.ts";
import type { Paths } from "../cline/files/paths.ts";
import { nearest } from "../text/suggest.ts";
import { ignoreBlankValues } from "./blank-values.ts";
import { addCatalogCommands } from "./catalog/commands.ts";
import { addDoctorCommands } from "./doctor/commands.ts";
import { WRONG_USAGE } from "./exit-codes.ts";
import { addGuardCommands } from "./guard/commands.ts";
import { addSetUpCommands } from "./set-up/commands.ts";
import { readPackage } from "./set-up/install.ts";
import { examples } from "./terminal.ts";
import { addWatchCommands } from "./watch/commands.ts";
import { addWorkCommands } from "./work/commands.ts";
import { addWorkerCommands } from "./worker/commands.ts";

const GROUPS = {
  "Work:": [addWorkCommands, addWorkerCommands],
  "Watch and step in:": [addWatchCommands],
  "Agents, skills and plugins:": [addCatalogCommands, addDoctorCommands],
  "Guard:": [addGuardCommands],
  "Set-up:": [addSetUpCommands],
};

/** Each command loads its code when it is used, so that `crew` starts fast, and installs on a Node without SQLite. */
export function createProgram(paths: Paths): Command {
  const program = new Command("crew")
    .description("Background subagents for Cline.")
    .version(String(readPackage(PACKAGE_ROOT).version))
    .configureOutput({ outputError: (text, write) => write(withoutFarGuess(text)) })
    .showHelpAfterError("Run crew --help for usage.")
    .addHelpText("after", examples('crew run "Fix the failing test"', "crew watch", "crew doctor", "crew help run"))
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : WRONG_USAGE));
  for (const [heading, adders] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program, paths);
  }
  ignoreBlankValues(program);
  return program.helpCommand(true);
}

/** Commander suggests names that are as far as `status` is from `start`. */
function withoutFarGuess(error: string): string {
  return error.replace(/(?<='([^']*)')\n\(Did you mean (?:one of )?(.*)\?\)/, (_, typed: string, guesses: string) => {
    const name = nearest(typed, guesses.split(", "));
    return name ? `\n(Did you mean ${name}?)` : "";
  });
}
