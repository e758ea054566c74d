import type { Choices } from "../../app/choices.ts";
import { type Launcher, planWorkflow, type ResumeChanges } from "../../app/launcher.ts";
import { openProject } from "../../app/project.ts";
import type { RunControl } from "../../app/run-control.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { prompt } from "../../crew/admission/start-fields.ts";
import { askedLimits } from "../../crew/limits/budget.ts";
import { fullId } from "../../crew/run-id.ts";
import { effort as effortField } from "../../settings/effort.ts";
import { EFFORTS, type Effort } from "../../settings/effort-levels.ts";
import { UsageError } from "../../system/errors.ts";
import type { WorkflowCatalog } from "../../workflow/definition/catalog.ts";
import { follow } from "../follow.ts";
import { printGoesOn, printOutcome } from "../outcome.ts";
import { readWords, say, sayJson, warn } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";
import type { ReviewFlags } from "./review-flags.ts";
import { isForFindings, passIfEmpty, requireFindings } from "./review-output.ts";
import { describeDryRun, dryRunOf } from "./run-output.ts";

export interface RunOptions extends ReviewFlags {
  workflow?: string;
  branch?: string;
  resume?: string | true;
  continue?: string | true;
  budget?: number;
  maxTokens?: number;
  provider?: string;
  model?: string;
  effort?: string;
  check?: string[] | false;
  strict?: boolean;
  set?: Record<string, string>;
  approvePlan?: boolean;
  detach?: boolean;
  attempts?: number;
  base?: string;
  workers?: boolean;
  dryRun?: boolean;
}

/** `crew run`: a workflow with no parent model. */
export function runCommand(paths: Paths, words: string[], options: RunOptions): Promise<void> {
  return withRuns(paths, async (runs) => {
    const project = openProject(runs.options);
    const limits = askedLimits({ maxCost: options.budget, maxTokens: options.maxTokens });
    const choices = { limits, providerId: options.provider, modelId: options.model, effort: effortOf(options.effort) };
    if (options.resume && words.length > 0)
      throw new UsageError("--resume goes on with the run's own task. Give no other, or use --continue.");
    const further = options.continue ? splitFollowUp(options.continue, words, runs) : undefined;
    if (!options.workflow && !further) refuseWorkflowAsTask(words, project.workflowCatalog);
    const { branch, strict, detach } = options;
    const checks = options.check === false ? [] : options.check;
    if (checks?.some((command) => !command.trim())) throw new UsageError("--check needs a command.");
    const request = {
      name: options.workflow ?? "build",
      input: await taskOf(further?.words ?? words),
      branch,
      checks,
      strict,
      detach,
      inputs: options.set,
      approvePlan: options.approvePlan,
      attempts: options.attempts,
      base: options.base,
      onWorkers: options.workers,
      ...limits,
    };

    if (isForFindings(options) && !options.resume && !further)
      requireFindings(project.workflowCatalog.find(request.name).steps, request.name);
    if (options.dryRun) {
      const planned = dryRunOf(await planWorkflow(project, request, choices));
      return options.json ? sayJson(planned) : say(describeDryRun(planned));
    }
    const followUp = further && request.input?.trim();
    if (further && !followUp) throw new UsageError('--continue needs what to do next: crew run --continue [ID] "TEXT"');
    const launcher = await runs.launcher();
    const news = runs.follow("now");
    const id = await (options.resume || further
      ? resume(launcher, options.resume ?? further?.name ?? true, choices, {
          branch,
          followUp,
          detach,
          onWorkers: options.workers,
        })
      : start(runs, request, choices));
    if (detach) printGoesOn(runs, runs.get(id), options.json);
    else printOutcome(runs, await follow(runs, id, news), options);
  }).catch((error) => passIfEmpty(error, options));
}

async function start(runs: RunControl, request: { name: string }, choices: Choices): Promise<string> {
  const { runId, source, warnings, sandbox } = await (await runs.launcher()).runWorkflow(request, choices);
  const { label, model } = runs.summary(runs.get(runId));
  warn(
    [`Running the ${source} workflow ${label} (${runId}) on ${model}.`, `Sandbox: ${sandbox}`, ...warnings].join("\n"),
  );
  return runId;
}

async function resume(
  launcher: Launcher,
  name: string | true,
  choices: Choices,
  changes: ResumeChanges,
): Promise<string> {
  const { run, warnings, sandbox } = await launcher.resume(name === true ? undefined : name, choices, changes);
  warn(
    [
      `${changes.followUp ? "Continuing" : "Resuming"} ${run.label} (${run.id}).`,
      `Sandbox: ${sandbox}`,
      ...warnings,
    ].join("\n"),
  );
  return run.id;
}

/** The word after `--continue` is a run's name or the start of the task, and the parser cannot tell which. */
function splitFollowUp(value: string | true, words: string[], runs: RunControl): { name?: string; words: string[] } {
  if (value === true) return { words };
  // Before one quoted task it can only be a name, and a mistyped one must not send the task to another run.
  const isName =
    words.length === 1 || runs.notable(value).some(({ id }) => value.length > 3 && id.startsWith(fullId(value)));
  return isName ? { name: value, words } : { words: [value, ...words] };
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
