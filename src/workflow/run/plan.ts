import { type Launch, type LaunchContext, planLaunch, workingFolder } from "../../crew/admission/plan-launch.ts";
import type { Caller } from "../../crew/caller.ts";
import { accessNotes } from "../../crew/child/approvals.ts";
import { compileOutputSchema } from "../../crew/child/output-schema.ts";
import type { Plan, Step, Steps } from "../../ledger/plan.ts";
import type { RunSpec, StartInput } from "../../ledger/spec.ts";
import { messageOf, UsageError } from "../../system/errors.ts";
import { repositoryRoot } from "../../worktree/worktree.ts";
import type { Workflow, WorkflowCatalog } from "../definition/catalog.ts";
import { FINDINGS_SCHEMA } from "../definition/findings.ts";
import { Graph, placeholdersOf } from "../definition/graph.ts";
import { StepError } from "../definition/schema.ts";
import { placeholdersIn } from "../definition/template.ts";

export interface Preflight extends LaunchContext {
  workflowCatalog: WorkflowCatalog;
}

export function hasFindings({ loop, outputSchema }: Step): boolean {
  return loop !== undefined || outputSchema === "findings";
}

/** A step's options for `start_subagent`, with their placeholders unfilled. */
export function optionsOf(step: Step): StartInput {
  const { needs: _, foreach: _f, concurrency: _c, check: _k, loop: _l, merge: _m, outputSchema, ...options } = step;
  return {
    ...options,
    outputSchema: hasFindings(step) ? FINDINGS_SCHEMA : (outputSchema as StartInput["outputSchema"]),
  };
}

export function quotesInput(steps: Steps): boolean {
  return Object.values(steps).some((step) => placeholdersOf(step, steps).some(({ path }) => path[0] === "input"));
}

export function planOf(
  { name, path, steps, input: fallback, report }: Workflow,
  given: string | undefined,
  caller: Caller,
): Plan {
  const input = given?.trim() || fallback || "";
  if (!input && quotesInput(steps)) throw new UsageError(`The workflow "${name}" needs a task as its input.`);
  return { name, path, input, steps, model: caller.model, gaveUpAt: {}, report };
}

/** Tries every step's launch without making it, so that a fault is named, with its line, before anything is spent. */
export async function preflight(workflow: Workflow, spec: RunSpec, context: Preflight) {
  const launches = new Map<string, Launch>();
  try {
    for (const name of new Graph(workflow.steps).order)
      launches.set(name, await launchOf(name, workflow, spec, context));
  } catch (error) {
    if (error instanceof StepError)
      throw new Error(`${workflow.path}:${workflow.lineOf(error.path)}: ${error.message}`);
    throw error;
  }
  const notes = [...launches].flatMap(([name, launch]) => [
    ...launch.notes,
    ...accessNotes(launch.spec, context.settings, context.project.parentApp).map((note) => `${name}: ${note}`),
  ]);
  return { launches, notes: [...new Set([...notes, ...context.settings.ignored])] };
}

async function launchOf(name: string, workflow: Workflow, spec: RunSpec, context: Preflight): Promise<Launch> {
  const { project, settings, caller, workflowCatalog } = context;
  const step = workflow.steps[name] as Step;
  const options = optionsOf(step);
  async function at<T>(key: string, attempt: () => T): Promise<Awaited<T>> {
    try {
      return await attempt();
    } catch (error) {
      throw new StepError(name, [key], messageOf(error));
    }
  }

  if (step.check && spec.planMode) throw new StepError(name, ["check"], "a check cannot run in plan mode.");
  if (step.check && settings.backend === "remote") throw new StepError(name, ["check"], "a check cannot run remotely.");
  const escapes =
    project.providers().get(step.providerId ?? "")?.runsOwnTools && step.providerId !== caller.model?.providerId;
  if ((step.check || escapes) && !workflowCatalog.isTrusted(workflow)) {
    const [key, deed] = step.check
      ? ["check", "run a command"]
      : ["providerId", "choose a provider with its own tools"];
    throw new StepError(name, [key], `a project's workflow can ${deed} only once the user has run \`crew trust\`.`);
  }
  await at("preset", () => project.catalog.presets.find(step.preset ?? settings.defaults.preset));
  await at("outputSchema", () => options.outputSchema && compileOutputSchema(options.outputSchema));
  // An earlier step may be the one to make the folder.
  const isKnown = step.needs.length + placeholdersIn(step.workingDirectory ?? "").length === 0;
  const workingDirectory = isKnown ? step.workingDirectory : undefined;
  if (workingDirectory) await at("workingDirectory", () => workingFolder(spec.cwd, workingDirectory));
  const launch = await at("providerId", () => planLaunch({ ...options, workingDirectory }, [spec], context));
  if (!step.merge && !launch.isolate)
    throw new StepError(
      name,
      ["merge"],
      "without isolation: worktree its edits land at once, so merge: false cannot hold.",
    );
  if (launch.isolate) await at("isolation", () => repositoryRoot(launch.spec.cwd, project.env));
  return launch;
}
