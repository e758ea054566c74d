import type { Step } from "../../ledger/plan.ts";
import { StepError } from "./schema.ts";

/** How many items go first, and how many a step must exceed for that. */
export function pilotOf({ pilot }: Step): { items: number; above: number } | undefined {
  if (typeof pilot === "number") return { items: pilot, above: pilot };
  return pilot && { items: pilot.items, above: Math.max(pilot.items, pilot.above ?? 0) };
}

/** 0 where a step with so many items has no pilot. */
export function pilotSize(step: Step, items: number): number {
  const pilot = pilotOf(step);
  return pilot && items > pilot.above ? pilot.items : 0;
}

export function checkPilot(name: string, step: Step): void {
  if (step.pilot !== undefined && step.foreach === undefined)
    throw new StepError(name, ["pilot"], "a pilot is the first items of a foreach, and the step has none.");
}
