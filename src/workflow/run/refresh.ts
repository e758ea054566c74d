import { existsSync } from "node:fs";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Plan, Step, Steps } from "../../ledger/plan.ts";
import { attempt } from "../../system/attempt.ts";
import { Graph } from "../definition/graph.ts";
import { inputsOf } from "../definition/inputs.ts";
import { kindOf } from "../definition/kinds.ts";
import { withPlanGate } from "../definition/plan-gate.ts";
import { withAttempts } from "../definition/with-attempts.ts";
import { stepStates } from "./outline.ts";
import { type Preflight, preflight } from "./plan.ts";

/** What a child is given at its start, and cannot be told later. */
const BRIEF = [
  "task",
  "preset",
  "instructions",
  "workingDirectory",
  "isolation",
  "context",
  "outputSchema",
  "merge",
] as const;

/**
 * Brings a run's plan up to date with its file, so that a mend helps the resume. Steps that are now arranged otherwise
 * would not fit the finished ones, so the plan then stays.
 */
export async function refresh(
  ledger: Ledger,
  runId: string,
  context: Preflight,
): Promise<{ plan: Plan; notes: string[] }> {
  const old = ledger.workflows.plan(runId);
  const file = existsSync(old.path) ? context.workflowCatalog.find(old.name) : undefined;
  const workflow =
    file && attempt(() => withAttempts(old.approvePlan ? withPlanGate(file) : file, old.attempts, context));
  if (workflow?.path !== old.path || shapeOf(workflow.steps) !== shapeOf(old.steps))
    return { plan: old, notes: [`${old.path} is gone or has other steps now, so the run follows it as it was.`] };
  await preflight(workflow, ledger.runs.spec(runId), context);
  const kept = Object.fromEntries(
    Object.entries(old.inputs ?? {}).filter(([name]) => Object.hasOwn(workflow.inputs ?? {}, name)),
  );
  // An empty input stays empty. A new default for it could otherwise skip a gate.
  const plan = { ...old, steps: workflow.steps, inputs: { ...inputsOf(workflow, kept), ...kept } };
  return ledger.transaction(() => {
    ledger.workflows.setPlan(runId, plan);
    const notes = stepStates(ledger, runId).flatMap(({ name, round, done }) => {
      const changed = (key: keyof Step) =>
        JSON.stringify(old.steps[name]?.[key]) !== JSON.stringify(plan.steps[name]?.[key]);
      const [hasNewBrief, hasNewItems] = [BRIEF.some(changed), changed("foreach")];
      if (!hasNewBrief && !hasNewItems) return [];
      const open = ledger.workflows.jobs(runId, name, round).filter(({ state }) => state !== "done");
      if (done === 0) ledger.workflows.dropJobs(runId, name, round);
      else if (hasNewBrief)
        for (const job of open)
          ledger.workflows.saveJob(runId, { ...job, state: "pending", childId: undefined, attempts: undefined });
      if (done === 0 && round === 0) return [];
      return `${name} was changed in the file, but what it had finished stands${hasNewItems ? ", and so do its items" : ""}.`;
    });
    return { plan, notes };
  });
}

function shapeOf(steps: Steps): string {
  const graph = new Graph(steps);
  const shape = (name: string) => {
    const step = steps[name] as Step;
    const { foreach, loop, outputSchema } = step;
    // An agent can edit the file and resume the run, and must not get around a gate that way.
    const kind = kindOf(step) === "approve" ? [step.if, step.continueOnError] : kindOf(step);
    return [name, kind, graph.waitsFor(name).toSorted(), foreach !== undefined, loop?.to, typeof outputSchema];
  };
  return JSON.stringify(graph.order.toSorted().map(shape));
}
