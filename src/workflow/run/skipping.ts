import type { Step, Steps } from "../../ledger/plan.ts";
import { holds } from "../definition/condition.ts";
import { placeholdersOf } from "../definition/graph.ts";
import type { Values } from "../definition/template.ts";
import type { JobResult } from "./step-executor.ts";

export const SKIPPED: JobResult = { text: "(skipped)", status: "skipped", filesChanged: [] };

/** A step is skipped where its condition is false, or where it takes a value that a skipped step never gave. */
export async function isSkipped(step: Step, steps: Steps, values: Values): Promise<boolean> {
  const missing = placeholdersOf(step, steps).filter(
    ({ path: [root, name = "", part] }) =>
      root === "steps" && values.steps[name]?.status === "skipped" && (part === "data" || part === "exitCode"),
  );
  if (missing.some(({ key }) => key !== "if")) return true;
  if (step.if === undefined) return false;
  // A condition may have its answer without the missing value.
  return holds(step.if, values).then(
    (isTrue) => !isTrue,
    (error) => missing.length > 0 || Promise.reject(error),
  );
}
