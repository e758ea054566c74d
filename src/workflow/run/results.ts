import type { Ledger } from "../../ledger/ledger.ts";
import type { Step } from "../../ledger/plan.ts";
import type { Run } from "../../ledger/run.ts";
import type { Job } from "../../ledger/workflows.ts";
import { oneLine } from "../../text/clip.ts";
import { counted } from "../../text/figures.ts";
import { atLeast, describeFindings, type Findings, mergeFindings } from "../definition/findings.ts";
import { asText } from "../definition/template.ts";
import { hasFindings } from "./plan.ts";

type JobResult = NonNullable<Job["result"]>;

export interface StepResult extends Pick<JobResult, "text" | "objection"> {
  /** For a `foreach`, a list with each item's. Findings are merged into one value. */
  data?: unknown;
  /** For a `foreach`, the first that is not 0. */
  exitCode?: number;
  status: "done" | "skipped" | "failed";
}

export function titleOf(item: unknown): string {
  const named =
    typeof item === "object" && item ? Object.values(item).find((value) => typeof value === "string") : item;
  return oneLine(asText(named ?? item), 200);
}

/** What a step's finished jobs come to. */
export function resultOf(step: Step, jobs: readonly Job[]): StepResult {
  const done = jobs.flatMap(({ item, result }) => (result ? { item, ...result } : []));
  const [first] = done;
  const failed = done.filter(({ status }) => status === "failed");
  const status = first?.status === "skipped" ? "skipped" : failed.length > 0 ? "failed" : "done";
  // A step that ended before it had any item has one job for the whole.
  const isWhole = step.foreach === undefined || (first !== undefined && first.item === undefined);
  if (hasFindings(step) && !(isWhole && status !== "done")) {
    const data = mergeFindings(done.flatMap((job) => (job.data as Findings | undefined) ?? []));
    const text = [describeFindings(data), ...failed.map(({ item, text }) => `${titleOf(item)}: ${text}`)].join("\n\n");
    return { text, data, status, objection: objectionIn(data, step) };
  }
  const isCommand = step.run !== undefined;
  // A command that could not even start has no code of its own.
  const failedWith = isCommand && failed[0] ? (failed[0].exitCode ?? 1) : undefined;
  if (isWhole)
    return {
      text: first?.text ?? "",
      data: first?.data,
      exitCode: failedWith ?? first?.exitCode,
      objection: first?.objection,
      status,
    };
  const told = done.filter(({ text, status }) => !isCommand || text || status);
  return {
    text: first ? told.map(({ item, text }) => `### ${titleOf(item)}\n${text}`).join("\n\n") : "There were no items.",
    data: step.outputSchema || isCommand ? done.map(({ data }) => data ?? null) : undefined,
    exitCode: isCommand ? (failedWith ?? 0) : undefined,
    status,
  };
}

function objectionIn(review: Findings, { loop }: Step): StepResult["objection"] {
  if (!loop || atLeast(loop.severity, review).length === 0) return undefined;
  return {
    feedback: `[crew] A reviewer has examined the work. Fix what its findings show, or say why one is wrong, then give your final reply again.\n\n${describeFindings(review)}`,
    cause: `After the review: ${review.findings.map(({ title }) => title).join("; ")}`,
  };
}

/** What a loop that has used all its rounds is left with. */
export function leftOpen({ loop }: Step, { data }: StepResult): string {
  return loop && data
    ? `${counted(atLeast(loop.severity, data as Findings).length, "finding")} still open`
    : "still denied";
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

/** A workflow's subagents, without the tries that lost. */
export function contributorsTo(ledger: Ledger, runId: string): Run[] {
  const losers = ledger.workflows.losers(runId);
  return ledger.runs.childrenOf(runId).filter(({ id }) => !losers.has(id));
}

/** Whether a subagent ended because its step's own `check` kept failing. */
export const hasFailedCheck = (run?: Run) => run?.progress.reason?.startsWith("Its check failed") ?? false;
