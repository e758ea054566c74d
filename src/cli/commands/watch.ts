import type { Command } from "commander";
import type { Paths } from "../../cline/files/paths.ts";
import { examples, say } from "../terminal.ts";

const WHICH_RUN = "the run's id, the start of it, or its label";

/** The commands that show the runs and step in. Their code loads when one is used. */
export function addWatchCommands(program: Command, paths: Paths): void {
  const looking = () => import("../status-commands.ts");
  const steering = () => import("../steer-commands.ts");

  program
    .command("status")
    .description("list this workspace's active runs, and those of the last day")
    .option("--all", "of every workspace")
    .option("--json", "as JSON")
    .addHelpText("after", examples("crew status", "crew status --all --json | jq '.runs[].cost'"))
    .action(async (options) => (await looking()).statusCommand(paths, options));

  program
    .command("watch")
    .description("show a live tree of runs and workflow steps; when piped, print changes until none is active")
    .option("--all", "of every workspace")
    .addHelpText("after", examples("crew watch", "crew watch > crew.log && notify-send Done"))
    .action(async (options) => (await looking()).watchCommand(paths, options));

  program
    .command("log")
    .description("print what a run was told, said and did")
    .argument("<id>", WHICH_RUN)
    .option("-f, --follow", "keep printing until it ends")
    .option("--full", "do not shorten tool results")
    .addHelpText("after", examples("crew log 3sfs", "crew log anvil --follow"))
    .action(async (id, options) => (await looking()).logCommand(paths, id, options));

  program
    .command("stop")
    .description("stop runs, with their commands and subagents; their work so far is kept")
    .argument("[id...]", WHICH_RUN)
    .option("--all", "every active run in this workspace")
    .addHelpText("after", examples("crew stop 3sfs", "crew stop --all"))
    .action(async (ids, { all = false }, command: Command) => {
      if (all === ids.length > 0) command.error("error: give either an id or --all");
      await (await steering()).stopCommand(paths, ids);
    });

  program
    .command("send")
    .description("steer a subagent or answer its question; one that has ended goes on here")
    .argument("<id>", WHICH_RUN)
    .argument("<text...>", "the message; - reads it from standard input")
    .addHelpText("after", examples('crew send anvil "Leave the public API as it is."'))
    .action(async (id, words) => (await steering()).sendCommand(paths, id, words));

  for (const verdict of ["approve", "deny"] as const) {
    program
      .command(verdict)
      .description(`${verdict} a subagent's waiting edit or command`)
      .argument("[id]", "the request's id, or the run's id or label; not needed when only one is waiting here")
      .action(async (id) => say(await (await import("../ledger-commands.ts")).decideCommand(paths, verdict, id)));
  }
}
