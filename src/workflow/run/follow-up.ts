import type { Ledger } from "../../ledger/ledger.ts";
import type { Step, Steps } from "../../ledger/plan.ts";
import type { Job } from "../../ledger/workflows.ts";
import type { Graph } from "../definition/graph.ts";
import { kindOf } from "../definition/kinds.ts";

/**
 * The steps that a follow-up sets to work again: all of them, but for those that only lead up to a review's loop. A
 * gate always asks again, because what the user approved did not include the follow-up.
 */
export function stepsToRepeat(steps: Steps, graph: Graph): Set<string> {
  const repeated = new Set<string>();
  const hasLoop = Object.values(steps).some(({ loop }) => loop);
  const isGate = (name: string) => kindOf(steps[name] as Step) === "approve";
  for (const name of graph.order)
    if (!hasLoop || isGate(name) || graph.reviewerOf(name) || graph.waitsFor(name).some((need) => repeated.has(need)))
      repeated.add(name);
  return repeated;
}

export const keyOf = (item: unknown) => JSON.stringify([item]);

/** What a step did before `round`: for each item its last job, with the last subagent that worked on it. */
export function lastJobs(ledger: Ledger, runId: string, step: string, round: number): Map<string, Job> {
  const last = new Map<string, Job>();
  for (let earlier = 0; earlier < round; earlier++)
    for (const job of ledger.workflows.jobs(runId, step, earlier)) {
      const key = keyOf(job.item);
      last.set(key, { ...job, childId: job.childId ?? last.get(key)?.childId });
    }
  return last;
}

/** A follow-up's own items, after those that an earlier round left unfinished. */
export function withUnfinished(items: unknown[], last: ReadonlyMap<string, Job>): unknown[] {
  const listed = new Set(items.map(keyOf));
  const left = [...last].filter(([key, { state }]) => state !== "done" && !listed.has(key));
  return [...left.map(([, { item }]) => item), ...items];
}
