import type { Step } from "../../ledger/plan.ts";
import { UsageError } from "../../system/errors.ts";
import type { Workflow } from "./catalog.ts";
import { Graph } from "./graph.ts";
import { kindOf, stepOf } from "./kinds.ts";

const PLAN = "plan";
const GATE = "approve-plan";

/** What `--approve-plan` makes of a workflow: all that follows its step `plan` waits for the user. */
export function withPlanGate(workflow: Workflow): Workflow {
  const { steps, name, path } = workflow;
  if (!steps[PLAN]) throw new UsageError(`Approving the plan needs a step named plan, and ${name} (${path}) has none.`);
  const graph = new Graph(steps);
  const reviewer = graph.reviewerOf(PLAN);
  if (reviewer && kindOf(steps[reviewer] as Step) === "approve") return workflow;
  if (reviewer || kindOf(steps[PLAN]) !== "agent" || steps[GATE])
    throw new UsageError(`A denial could not send the plan of ${name} back. Put a step with approve into ${path}.`);
  const followers = graph.order.filter((step) => graph.waitsFor(step).includes(PLAN));
  const comesFirst = (step: string) =>
    followers.includes(step) && !graph.waitsFor(step).some((need) => followers.includes(need));
  const gate = stepOf(GATE, { approve: "Build this plan?", needs: [PLAN], loop: { to: PLAN, severity: "major" } });
  const gated = Object.entries(steps).map(([key, step]) => [
    key,
    comesFirst(key) ? { ...step, needs: [...step.needs, GATE] } : step,
  ]);
  return { ...workflow, steps: { ...Object.fromEntries(gated), [GATE]: gate } };
}
