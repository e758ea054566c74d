import { parse } from "unbash";
import { type Launch, type LaunchContext, planLaunch, workingFolder } from "../../crew/admission/plan-launch.ts";
import type { Caller } from "../../crew/caller.ts";
import { accessNotes } from "../../crew/child/approvals.ts";
import { compileOutputSchema } from "../../crew/child/output-schema.ts";
import type { Plan, Step, Steps } from "../../ledger/plan.ts";
import type { RunSpec, StartInput } from "../../ledger/spec.ts";
import { messageOf, UsageError } from "../../system/errors.ts";
import { repositoryRoot } from "../../worktree/worktree.ts";
import { stepOfTry, triesOf } from "../definition/attempts.ts";
import type { Workflow, WorkflowCatalog } from "../definition/catalog.ts";
import { checkCondition } from "../definition/condition.ts";
import { FINDINGS_SCHEMA } from "../definition/findings.ts";
import { Graph, placeholdersOf } from "../definition/graph.ts";
import { inputsOf } from "../definition/inputs.ts";
import { isReview, kindOf } from "../definition/kinds.ts";
import { StepError } from "../definition/schema.ts";
import { partsOf, placeholdersIn } from "../definition/template.ts";

export interface Preflight extends LaunchContext {
  workflowCatalog: WorkflowCatalog;
}

export function hasFindings(step: Step): boolean {
  return isReview(step) || step.outputSchema === "findings";
}

/** A step's options for `start_subagent`, with their placeholders unfilled. */
export function optionsOf(step: Step): StartInput {
  const { needs: _, foreach: _f, concurrency: _c, check: _k, loop: _l, merge: _m, ...rest } = step;
  const { if: _i, continueOnError: _e, pilot: _p, attempts: _a, attemptModels: _o, outputSchema, ...options } = rest;
  return {
    ...options,
    outputSchema: hasFindings(step) ? FINDINGS_SCHEMA : (outputSchema as StartInput["outputSchema"]),
  };
}

export function quotesInput(steps: Steps): boolean {
  return Object.values(steps).some((step) => placeholdersOf(step, steps).some(({ path }) => path[0] === "input"));
}

export function planOf(
  workflow: Workflow,
  given: { input?: string; inputs?: Record<string, unknown>; approvePlan?: boolean; attempts?: number },
  caller: Caller,
): Plan {
  const { name, path, steps, report } = workflow;
  const input = given.input?.trim() || workflow.input || "";
  if (!input && quotesInput(steps)) throw new UsageError(`The workflow "${name}" needs a task as its input.`);
  const inputs = inputsOf(workflow, given.inputs);
  return {
    name,
    path,
    input,
    inputs,
    steps,
    approvePlan: given.approvePlan,
    attempts: given.attempts,
    model: caller.model,
    gaveUpAt: {},
    report,
  };
}

/** Tries every step's launch without making it, so that a fault is named, with its line, before anything is spent. */
export async function preflight(workflow: Workflow, spec: RunSpec, context: Preflight) {
  const launches = new Map<string, Launch>();
  /** By step, a launch for each try. */
  const tries = new Map<string, Launch[]>();
  try {
    for (const name of new Graph(workflow.steps).order) {
      const step = workflow.steps[name] as Step;
      if (step.if) await blaming(name, "if", () => checkCondition(step.if as string));
      if (step.check) checkMayRun(name, "check", workflow, spec, context);
      if (kindOf(step) === "run") await checkCommand(name, workflow, spec, context);
      if (kindOf(step) !== "agent") continue;
      const planned: Launch[] = [];
      while (planned.length < triesOf(step))
        planned.push(await launchOf(name, stepOfTry(step, planned.length + 1), workflow, spec, context));
      tries.set(name, planned);
      launches.set(name, planned[0] as Launch);
    }
  } catch (error) {
    if (error instanceof StepError)
      throw new Error(`${workflow.path}:${workflow.lineOf(error.path)}: ${error.message}`);
    throw error;
  }
  const notes = [...launches].flatMap(([name, launch]) => [
    ...(tries.get(name) ?? []).flatMap(({ notes }) => notes),
    ...accessNotes(launch.spec, context.settings, context.project.parentApp).map((note) => `${name}: ${note}`),
  ]);
  return { launches, tries, notes: [...new Set([...notes, ...context.settings.ignored])] };
}

async function blaming<T>(name: string, key: string, attempt: () => T): Promise<Awaited<T>> {
  try {
    return await attempt();
  } catch (error) {
    throw new StepError(name, [key], messageOf(error));
  }
}

const untrusted = (deed: string) => `a project's workflow can ${deed} only once the user has run \`crew trust\`.`;

function checkMayRun(name: string, key: "check" | "run", workflow: Workflow, spec: RunSpec, context: Preflight): void {
  const subject = key === "check" ? "a check" : "a command";
  if (spec.planMode) throw new StepError(name, [key], `${subject} cannot run in plan mode.`);
  if (context.settings.backend === "remote") throw new StepError(name, [key], `${subject} cannot run remotely.`);
  if (!context.workflowCatalog.isTrusted(workflow)) throw new StepError(name, [key], untrusted("run a command"));
}

async function checkCommand(name: string, workflow: Workflow, spec: RunSpec, context: Preflight): Promise<void> {
  checkMayRun(name, "run", workflow, spec, context);
  const step = workflow.steps[name] as Step;
  const command = partsOf(step.run ?? "").map((part) => (typeof part === "string" ? part : "value"));
  // On Windows it is PowerShell.
  const [fault] = (process.platform !== "win32" && parse(command.join("")).errors) || [];
  if (fault) throw new StepError(name, ["run"], `bash cannot read the command: ${fault.message}.`);
  const folder = knownFolder(step);
  if (folder) await blaming(name, "workingDirectory", () => workingFolder(spec.cwd, folder));
}

/** An earlier step may be the one to make the folder. */
function knownFolder({ needs, if: condition, workingDirectory = "" }: Step): string | undefined {
  return (needs.length + placeholdersIn(workingDirectory).length === 0 && !condition && workingDirectory) || undefined;
}

async function launchOf(
  name: string,
  step: Step,
  workflow: Workflow,
  spec: RunSpec,
  context: Preflight,
): Promise<Launch> {
  const { project, settings, caller, workflowCatalog } = context;
  const options = optionsOf(step);
  const modelKey = step.attemptModels ? "attemptModels" : "providerId";
  const at = <T>(key: string, attempt: () => T) => blaming(name, key, attempt);

  const escapes =
    project.providers().get(step.providerId ?? "")?.runsOwnTools && step.providerId !== caller.model?.providerId;
  if (escapes && !workflowCatalog.isTrusted(workflow))
    throw new StepError(name, [modelKey], untrusted("choose a provider with its own tools"));
  await at("preset", () => project.catalog.presets.find(step.preset ?? settings.defaults.preset));
  await at("outputSchema", () => options.outputSchema && compileOutputSchema(options.outputSchema));
  const workingDirectory = knownFolder(step);
  if (workingDirectory) await at("workingDirectory", () => workingFolder(spec.cwd, workingDirectory));
  const launch = await at(modelKey, () => planLaunch({ ...options, workingDirectory }, [spec], context));
  if (!step.merge && !launch.isolate)
    throw new StepError(
      name,
      ["merge"],
      "without isolation: worktree its edits land at once, so merge: false cannot hold.",
    );
  if (launch.isolate)
    await at(triesOf(step) > 1 ? "attempts" : "isolation", () => repositoryRoot(launch.spec.cwd, project.env));
  return launch;
}
