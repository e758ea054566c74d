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
