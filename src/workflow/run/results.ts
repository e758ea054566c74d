import type { Ledger } from "../../ledger/ledger.ts";
import type { Step } from "../../ledger/plan.ts";
import type { Job } from "../../ledger/workflows.ts";
import { oneLine } from "../../text/clip.ts";
import { describeFindings, type Findings, mergeFindings } from "../definition/findings.ts";
import { asText } from "../definition/template.ts";
import { hasFindings } from "./plan.ts";

export interface StepResult {
  text: string;
  /** For a `foreach`, a list with each item's. Findings are merged into one value. */
  data?: unknown;
}

export function titleOf(item: unknown): string {
  const named =
    typeof item === "object" && item ? Object.values(item).find((value) => typeof value === "string") : item;
  return oneLine(asText(named ?? item), 200);
}

/** What a step's finished jobs come to. */
export function resultOf(step: Step, jobs: readonly Job[]): StepResult {
  const done = jobs.flatMap(({ item, result }) => (result ? { item, ...result } : []));
  if (hasFindings(step)) {
    const data = mergeFindings(done.map((job) => job.data as Findings));
    return { text: describeFindings(data), data };
  }
  if (step.foreach === undefined) return { text: done[0]?.text ?? "", data: done[0]?.data };
  return {
    text: done.map(({ item, text }) => `### ${titleOf(item)}\n${text}`).join("\n\n") || "There were no items.",
    data: step.outputSchema && done.map(({ data }) => data),
  };
}

/** What a step came to in each round that it has begun, the first one first. */
export function roundsOf(ledger: Ledger, runId: string, name: string, step: Step) {
  const counts = ledger.workflows.counts(runId).filter((count) => count.step === name);
  return [...new Set(counts.map(({ round }) => round))]
    .sort((a, b) => a - b)
    .map((round) => {
      const jobs = ledger.workflows.jobs(runId, name, round);
      const isDone = jobs.every(({ state }) => state === "done");
      return { round, jobs, hasResult: jobs.some(({ result }) => result), isDone, ...resultOf(step, jobs) };
    });
}
