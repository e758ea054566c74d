import { resolve } from "node:path";
import { FULL_ACCESS } from "../../catalog/access.ts";
import { type Admitted, enqueue } from "../../crew/admission/admit.ts";
import type { LaunchContext } from "../../crew/admission/plan-launch.ts";
import type { Caller } from "../../crew/caller.ts";
import type { Crew } from "../../crew/crew.ts";
import { askedLimits, loweredLimits } from "../../crew/limits/budget.ts";
import { NO_MODEL } from "../../crew/models/choice.ts";
import { hasCostCap, priceNotes } from "../../crew/models/prices.ts";
import { newRunId } from "../../crew/run-id.ts";
import { describeSandbox } from "../../crew/sandboxing.ts";
import { isolated } from "../../crew/worktrees/run-worktree.ts";
import type { RunSpec } from "../../ledger/spec.ts";
import type { Limits } from "../../settings/schema.ts";
import { UsageError } from "../../system/errors.ts";
import { findChecks } from "../../verify/find-checks.ts";
import { planBranch } from "../branch/branch-run.ts";
import type { WorkflowCatalog } from "../definition/catalog.ts";
import { withPlanGate } from "../definition/plan-gate.ts";
import { withAttempts } from "../definition/with-attempts.ts";
import { changeFor } from "../review/change.ts";
import { planOf, preflight } from "./plan.ts";

export interface WorkflowInput extends Partial<Pick<Limits, "maxCost" | "maxTokens">> {
  name: string;
  input?: string;
  /** Values for the inputs that the file names. */
  inputs?: Record<string, unknown>;
  /** Whether the user is to approve the plan before anything follows it. */
  approvePlan?: boolean;
  /** How many tries the steps that build are to make. */
  attempts?: number;
  /** For a workflow with `diff: true`: the ref since which the change counts. */
  base?: string;
  /** A new branch on which the work is to end. The checkout is then left alone. */
  branch?: string;
  /** In place of the project's own checks. An empty list turns them off. */
  checks?: string[];
  strict?: boolean;
  /** Whether it gets a process of its own. */
  detach?: boolean;
  /** Whether its worktree subagents are to run on other machines. */
  onWorkers?: boolean;
}

/** Settles all that a run of the workflow would do, and starts nothing. */
export async function dryRun(input: WorkflowInput, context: LaunchContext, workflowCatalog: WorkflowCatalog) {
  const { project, settings, caller } = context;
  const file = workflowCatalog.find(input.name);
  const workflow = withAttempts(input.approvePlan ? withPlanGate(file) : file, input.attempts, context);
  const spec: RunSpec = {
    kind: "workflow",
    preset: workflow.name,
    role: "",
    cwd: resolve(project.cwd, settings.defaults.cwd ?? "."),
    access: FULL_ACCESS,
    planMode: caller.planMode,
    inExtension: project.parentApp.isExtension || undefined,
    detached: input.detach || undefined,
    limits: askedLimits(input),
    fallbacks: [],
    onWorkers: input.onWorkers || undefined,
  };
  const onBranch =
    input.branch === undefined ? undefined : await planBranch(input.branch, spec.cwd, project.env, settings);
  spec.branch = onBranch?.branch;
  const checks = await findChecks(spec.cwd, input.checks, settings.checks);
  spec.verify = { checks, folder: "", isOff: (input.checks ?? settings.checks)?.length === 0, strict: input.strict };
  const { launches, tries, notes } = await preflight(workflow, spec, { ...context, workflowCatalog });
  if (!input.checks?.length && !input.strict && ![...launches.values()].some((launch) => launch.spec.verify))
    spec.verify = undefined;
  if (spec.onWorkers && ![...launches.values()].some(({ isolate }) => isolate))
    throw new UsageError(
      `--workers sends the steps that have isolation: worktree, and the workflow "${workflow.name}" has none.`,
    );
  const plan = planOf(workflow, input, caller);
  plan.change = await changeFor(workflow, input.base, spec.cwd, project.env);
  const models = [...tries.values()]
    .flat()
    .filter((launch) => hasCostCap(spec, settings) || hasCostCap(launch.spec, settings))
    .flatMap((launch) => [launch.model, ...launch.spec.fallbacks]);
  const warnings = [...(await priceNotes(models, settings, project.models)), ...(onBranch?.notes ?? [])];
  return {
    workflow,
    spec,
    plan,
    launches,
    tries,
    warnings,
    notes: [...warnings, ...loweredLimits(spec, settings), ...notes],
  };
}

export async function startWorkflow(
  input: WorkflowInput,
  caller: Caller,
  crew: Crew,
  workflowCatalog: WorkflowCatalog,
): Promise<Admitted & { warnings: string[] }> {
  const context = crew.admissionContext(caller);
  const { ledger, settings } = context;
  const { conversation } = caller;
  const { spec, plan, launches, notes, warnings } = await dryRun(input, context, workflowCatalog);
  const id = newRunId();
  const model = caller.model ?? [...launches.values()][0]?.model ?? NO_MODEL;

  const placed = spec.branch ? await isolated(id, spec, context.project) : spec;

  crew.admit(() => {
    enqueue(id, plan.name, { spec: placed, model, notes: [] }, context);
    ledger.workflows.setPlan(id, plan);
    if (Object.values(plan.steps).some(({ context }) => context === "fork"))
      ledger.runs.appendMessages(id, caller.history?.() ?? []);
    ledger.notices.owe(id, conversation, true);
  });
  crew.launch(id, settings);
  await crew.detacher.started(id);
  const scope = plan.change ? [`It covers ${plan.change.description}.`] : [];
  const sandbox = describeSandbox(context.project, placed, settings, model);
  return { runId: id, notes: [...scope, ...notes], warnings: [...scope, ...warnings], sandbox };
}
