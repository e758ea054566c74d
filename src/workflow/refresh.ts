import { existsSync } from "node:fs";
import type { RunSpec } from "../crew/spec.ts";
import { Graph } from "./graph.ts";
import { type Plan, type Preflight, preflight } from "./plan.ts";
import type { Step, Steps } from "./schema.ts";

/**
 * The plan to resume with. The file is read again, so that mending a check or a limit helps, unless its steps are now
 * arranged otherwise, when the finished ones would no longer fit.
 */
export async function refreshed(plan: Plan, spec: RunSpec, context: Preflight): Promise<{ plan: Plan; note?: string }> {
  const workflow = existsSync(plan.path) ? context.library.find(plan.name) : undefined;
  if (workflow?.path !== plan.path || shapeOf(workflow.steps) !== shapeOf(plan.steps))
    return { plan, note: `${plan.path} is gone or has other steps now, so the run follows it as it was.` };
  await preflight(workflow, spec, context);
  return { plan: { ...plan, steps: workflow.steps } };
}

function shapeOf(steps: Steps): string {
  const graph = new Graph(steps);
  const shape = (name: string) => {
    const { foreach, loop, outputSchema } = steps[name] as Step;
    return [name, graph.waitsFor(name).toSorted(), foreach !== undefined, loop?.to, typeof outputSchema];
  };
  return JSON.stringify(graph.order.toSorted().map(shape));
}
