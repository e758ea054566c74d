import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { Paths } from "../../cline/files/paths.ts";
import { examples, parseCount, parseDollars } from "../terminal.ts";
import { addReviewFlags } from "../work/review-flags.ts";

const WHICH_RUN = "the run's id, the start of it, or its label";
const KEEP_THE_LINK = "The link that it prints can approve commands. Keep it to yourself.";

/** The commands that show the runs and step in. Their code loads when one is used. */
export function addWatchCommands(program: Command, paths: Paths): void {
  program
    .command("status")
    .description("list this workspace's active runs, and those of the last day")
    .option("--all", "of every workspace")
    .option("--json", "as JSON")
    .addHelpText("after", examples("crew status", "crew status --all --json | jq '.runs[].cost'"))
    .action(async (options) => (await import("./status.ts")).statusCommand(paths, options));

  program
    .command("watch")
    .description("show a live tree of runs and workflow steps; when piped, print changes until none is active")
    .option("--all", "of every workspace")
    .addHelpText("after", examples("crew watch", "crew watch > crew.log && notify-send Done"))
    .action(async (options) => (await import("./watch.ts")).watchCommand(paths, options));

  const attach = program
    .command("attach")
    .description("follow a run of any process to its end, and exit with its result; Ctrl-C leaves it running")
    .argument("[id]", `${WHICH_RUN}; default: the one that is active here, or else the latest`)
    .option("--json", "print the result as JSON")
    .addHelpText("after", examples("crew attach", "crew attach 3sfs --json"))
    .action(async (id, options) => (await import("./attach.ts")).attachCommand(paths, id, options));
  addReviewFlags(attach);

  program
    .command("log")
    .description("print what a run was told, said and did")
    .argument("<id>", WHICH_RUN)
    .option("-f, --follow", "keep printing until it ends")
    .option("--full", "do not shorten tool results")
    .addHelpText("after", examples("crew log 3sfs", "crew log anvil --follow"))
    .action(async (id, options) => (await import("./log.ts")).logCommand(paths, id, options));

  program
    .command("stop")
    .description("stop runs, with their commands and subagents; their work so far is kept")
    .argument("[id...]", WHICH_RUN)
    .option("--all", "every active run in this workspace")
    .addHelpText("after", examples("crew stop 3sfs", "crew stop --all"))
    .action(async (ids, { all = false }, command: Command) => {
      if (all === ids.length > 0) command.error("error: give either an id or --all");
      await (await import("./stop.ts")).stopCommand(paths, ids);
    });

  program
    .command("send")
    .description("steer a run or answer its question; one that has ended goes on here")
    .argument("<id>", WHICH_RUN)
    .argument("<text...>", "the message; - reads it from standard input")
    .option("--budget <dollars>", "for a run that has ended: a new limit on its whole cost", parseDollars)
    .option("--max-tokens <count>", "likewise, on its tokens", parseCount)
    .option("--max-requests <count>", "likewise, on its model requests", parseCount)
    .option("--timeout <seconds>", "likewise, on its time", parseCount)
    .option("-d, --detach", "for a run that has ended: let it go on in a process of its own")
    .addHelpText("after", examples('crew send anvil "Leave the public API as it is."'))
    .action(async (id, words, options) => (await import("./send.ts")).sendCommand(paths, id, words, options));

  const whichRequest = "the request's id, or the run's id or label; not needed when only one is waiting here";
  program
    .command("approve")
    .description("approve a subagent's waiting edit or command, or pass a workflow's gate")
    .argument("[id]", whichRequest)
    .action(async (id) => (await import("./approve.ts")).approveCommand(paths, id));

  program
    .command("deny")
    .description("deny a subagent's waiting edit or command, or send work back from a workflow's gate")
    .argument("[id]", whichRequest)
    .argument("[comment...]", "what to change")
    .option("-m, --comment <text>", "the comment, given as an option")
    .addHelpText("after", examples("crew deny", 'crew deny k3x9 "Keep the old flag working"'))
    .action(async (id, words, { comment }) => (await import("./approve.ts")).denyCommand(paths, id, words, comment));

  program
    .command("ui")
    .description("serve a live page from which to watch, stop, message, approve and merge")
    .option("--port <number>", "default: any free one", parsePort)
    .option("--all", "show every workspace")
    .addHelpText("after", `${examples("crew ui", "crew ui --all --port 4747")}\n\n${KEEP_THE_LINK}`)
    .action(async (options) => (await import("./ui.ts")).uiCommand(paths, options));

  program
    .command("report")
    .description("write that page as one read-only HTML file, with secrets redacted")
    .argument("[id]", "a run's id, the start of it, or its label; default: the latest conversation or workflow here")
    .option("-o, --out <file>", "where to write it", parseHtmlFile, "crew-report.html")
    .addHelpText("after", examples("crew report --out crew.html", "crew report review --out artifacts/review.html"))
    .action(async (id, { out }) => (await import("./report.ts")).reportCommand(paths, id, resolve(out)));
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Give a port up to 65535.");
  return Number(text);
}

/** The file is replaced, so a slip must not be able to name source code or settings. */
function parseHtmlFile(text: string): string {
  if (!/\.html?$/i.test(text)) throw new InvalidArgumentError("Give a file name that ends in .html.");
  return text;
}
