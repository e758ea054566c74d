import { type Command, InvalidArgumentError, Option } from "commander";
import type { Paths } from "../../cline/files/paths.ts";
import { EFFORTS } from "../../settings/effort-levels.ts";
import { messageOf, SpentError } from "../../system/errors.ts";
import { parseCount, parseDollars, sayJson } from "../terminal.ts";
import { addReviewFlags } from "./review-flags.ts";

const RUN_EXAMPLES = `
Examples:
  crew run "Add a --csv flag to the export command"
  crew run --branch fix/csv-export "Quote commas in the CSV export"
  crew run --workflow review --base main --fail-on major
  crew run --workflow sweep --budget 5 "Replace moment with date-fns"
  crew run --detach "Port the tests to vitest"
  crew run --resume
  crew run --continue "Also mention the flag in the README"

Exit codes: 0 completed, 1 failed, 2 wrong usage, 3 budget spent, 130 stopped by Ctrl-C.`;

/** The commands that run workflows and bring work home. Their code loads when one is used. */
export function addWorkCommands(program: Command, paths: Paths): void {
  const whichRun = "the run's id, the start of it, or its label";

  const run = program
    .command("run")
    .description("run a workflow on your Cline provider, with no parent model")
    .argument("[task...]", "the workflow's input; - reads it from standard input")
    .option("-w, --workflow <name>", "build (the default), review, sweep, or your own")
    .option("--branch <name>", "work apart from your checkout, from HEAD, and commit the result on this new branch")
    .option("--budget <dollars>", "stop once the whole run has cost this much", parseDollars)
    .option("--max-tokens <count>", "stop once the whole run has used this many tokens", parseCount)
    .option("--provider <id>", "instead of the provider that Cline last used")
    .option("--model <id>", "instead of that provider's model")
    .option("--effort <level>", `how hard the models think: ${EFFORTS.join(", ")}`)
    .addOption(
      new Option("--resume [id]", "go on with an unfinished run; default: the latest here").conflicts([
        "workflow",
        "dryRun",
      ]),
    )
    .addOption(
      new Option("--continue [id]", "add the task to a run that has ended; default: the latest here").conflicts([
        "workflow",
        "dryRun",
        "resume",
      ]),
    )
    .addOption(
      new Option("--check <command>", "verify the work with this in place of the project's checks; repeatable")
        .argParser((command, earlier?: string[] | false) => [...(earlier || []), command])
        .conflicts(["resume", "continue"]),
    )
    .option("--no-check", "run none of the project's checks")
    .addOption(new Option("--strict", "fail on any verdict but verified").conflicts(["resume", "continue"]))
    .addOption(
      new Option("--set <name=value>", "give one of the workflow's named inputs; repeatable")
        .argParser(parseInput)
        .conflicts(["resume", "continue"]),
    )
    .addOption(
      new Option("--attempts <count>", "build so many times, each in a worktree, and land the best")
        .argParser(parseCount)
        .conflicts(["resume", "continue"]),
    )
    .addOption(
      new Option("--approve-plan", "show the plan, and build only once you approve it").conflicts([
        "resume",
        "continue",
      ]),
    )
    .option("-d, --detach", "print the run's id and leave it working in a process of its own; see crew attach")
    .addOption(
      new Option("--base <ref>", "review all that was done since this branch, tag or commit").conflicts([
        "resume",
        "continue",
      ]),
    )
    .option("--workers", "send the jobs of worktree steps to the machines that run crew worker")
    .option("--no-workers", "with --resume or --continue: do the rest on this machine")
    .option("--dry-run", "check the workflow, and show its steps and checks")
    .option("--json", "print the result as JSON")
    .addHelpText("after", RUN_EXAMPLES)
    .action(async (words, options) => {
      try {
        await (await import("./run.ts")).runCommand(paths, words, options);
      } catch (error) {
        const status = error instanceof SpentError ? "limit_reached" : "failed";
        if (options.json) sayJson({ status, [status === "failed" ? "error" : "reason"]: messageOf(error) });
        throw error;
      }
    });
  addReviewFlags(run);

  program
    .command("workflows")
    .description("list the workflows that crew run accepts here, and the files that are broken")
    .action(async () => (await import("./workflows.ts")).workflowsCommand(paths));

  program
    .command("diff")
    .description("show what a run changed, without your own edits")
    .argument("[id]", `${whichRun}; default: the one with unmerged work, or else the latest that changed files`)
    .option("--stat", "only the files and their sizes")
    .action(async (id, options) => (await import("./diff.ts")).diffCommand(paths, id, options));

  program
    .command("merge")
    .description("apply a subagent's changes to your working tree, all or nothing")
    .argument("[id]", `${whichRun}; not needed when only one has any`)
    .option("--rebase", "on a conflict, put the markers in its worktree, to be resolved there")
    .option("--here", "land it on the branch that you are on, although it was begun on another")
    .action(async (id, options) => (await import("./merge.ts")).mergeCommand(paths, id, options));

  program
    .command("undo")
    .description("take a run's changes out of your files, all or nothing, and keep your own edits")
    .argument("[id]", `${whichRun}; default: the latest that changed files`)
    .option("--redo", "put the changes of an undone run back")
    .action(async (id, options) => (await import("./undo.ts")).undoCommand(paths, id, options));

  program
    .command("discard")
    .description("delete a subagent's worktree and its unmerged changes")
    .argument("[id]", whichRun)
    .option("--all", "those of every ended run here; it shows them and asks first")
    .option("-y, --yes", "do not ask")
    .action(async (id, options) => (await import("./discard.ts")).discardCommand(paths, id, options));
}

function parseInput(text: string, earlier?: Record<string, string>): Record<string, string> {
  const [, name, value = ""] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Give it as NAME=VALUE, such as issue=42.");
  return { ...earlier, [name]: value };
}
