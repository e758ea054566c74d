import { type Choices, type Launcher, planWorkflow } from "../../app/launcher.ts";
import { openProject } from "../../app/project.ts";
import type { RunControl } from "../../app/run-control.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { prompt } from "../../crew/admission/start-fields.ts";
import { askedLimits } from "../../crew/limits/budget.ts";
import { effort as effortField } from "../../settings/effort.ts";
import { EFFORTS, type Effort } from "../../settings/effort-levels.ts";
import { UsageError } from "../../system/errors.ts";
import { plain } from "../../text/plain.ts";
import { nextCommands } from "../../view/changes.ts";
import type { WorkflowCatalog } from "../../workflow/definition/catalog.ts";
import { follow } from "../follow.ts";
import { readWords, say, sayJson, warn } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";
import { describeDryRun, dryRunOf, epilogueOf } from "./run-output.ts";

export interface RunOptions {
  workflow?: string;
  branch?: string;
  resume?: string | true;
  budget?: number;
  maxTokens?: number;
  provider?: string;
  model?: string;
  effort?: string;
  dryRun?: boolean;
  json?: boolean;
}

/** `crew run`: a workflow with no parent model. */
export function runCommand(paths: Paths, words: string[], options: RunOptions): Promise<void> {
  return withRuns(paths, async (runs) => {
    const project = openProject(runs.options);
    const limits = askedLimits({ maxCost: options.budget, maxTokens: options.maxTokens });
    const choices = { limits, providerId: options.provider, modelId: options.model, effort: effortOf(options.effort) };
    if (options.resume && words.length > 0)
      throw new UsageError("--resume goes on with the run's own task. Give no other.");
    if (!options.workflow) refuseWorkflowAsTask(words, project.workflowCatalog);
    const { branch } = options;
    const request = { name: options.workflow ?? "build", input: await taskOf(words), branch, ...limits };

    if (options.dryRun) {
      const planned = dryRunOf(await planWorkflow(project, request, choices));
      return options.json ? sayJson(planned) : say(describeDryRun(planned));
    }
    const launcher = await runs.launcher();
    const news = runs.follow("now");
    const id = await (options.resume
      ? resume(launcher, options.resume, choices, branch)
      : start(runs, request, choices));
    const run = await follow(runs, id, news);
    const unmerged = runs.unmergedBelow(id);
    const commands = nextCommands(run, unmerged).map(({ command }) => command);
    if (options.json) sayJson({ ...runs.workflowResult(run), nextCommands: commands });
    else console.log(plain(run.progress.text));
    console.error(plain(epilogueOf(run, unmerged)));
  });
}

async function start(runs: RunControl, request: { name: string }, choices: Choices): Promise<string> {
  const { runId, source, warnings } = await (await runs.launcher()).runWorkflow(request, choices);
  const { label, model } = runs.summary(runs.get(runId));
  warn([`Running the ${source} workflow ${label} (${runId}) on ${model}.`, ...warnings].join("\n"));
  return runId;
}

async function resume(launcher: Launcher, name: string | true, choices: Choices, branch?: string): Promise<string> {
  const { run, warnings } = await launcher.resume(name === true ? undefined : name, choices, branch);
  warn([`Resuming ${run.label} (${run.id}).`, ...warnings].join("\n"));
  return run.id;
}

/** `crew run review` would otherwise build, editing the checkout, on the one word "review". */
function refuseWorkflowAsTask([word, ...more]: readonly string[], { store }: WorkflowCatalog): void {
  if (word === undefined || more.length > 0 || !store.list().entries.some(({ name }) => name === word)) return;
  throw new UsageError(`"${word}" is a workflow, not a task. To run it: crew run --workflow ${word}`);
}

function effortOf(typed?: string): Effort | undefined {
  const { success, data } = effortField.safeParse(typed);
  if (!success) throw new UsageError(`--effort is "${typed}". Use one of: ${EFFORTS.join(", ")}.`);
  return data;
}

async function taskOf(words: readonly string[]): Promise<string | undefined> {
  const task = await readWords(words);
  const fault = task.trim() && prompt.safeParse(task).error?.issues[0]?.message;
  if (fault) throw new Error(`The task cannot be used. ${fault}`);
  return task;
}
