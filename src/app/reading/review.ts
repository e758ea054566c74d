import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Step } from "../../ledger/plan.ts";
import type { Run } from "../../ledger/run.ts";
import { pathWithin } from "../../system/path-within.ts";
import { type Finding, type Findings, mergeFindings } from "../../workflow/definition/findings.ts";
import { Graph } from "../../workflow/definition/graph.ts";
import { hasFindings } from "../../workflow/run/plan.ts";
import { roundsOf } from "../../workflow/run/results.ts";

/** A run's findings, with each file's path from the repository's root. */
export interface Review extends Findings {
  /** What was reviewed. */
  scope?: string;
  /** Where to show a finding that names no file, for a reader that needs a place. */
  firstFile?: string;
  /** Present where findings may be missing, and says why. */
  shortfall?: string;
}

/** What the run's last reviews found. A review that an even later one builds on has been dealt with there. */
export function reviewOf(ledger: Ledger, { id, status, workspace, progress }: Run): Review {
  const { steps, change } = ledger.workflows.plan(id);
  const graph = new Graph(steps);
  const stepOf = (name: string) => steps[name] as Step;
  const reviews: Findings[] = [];
  const superseded = new Set<string>();
  const silent: string[] = [];
  let hasSkipped = false;
  for (const name of graph.order.toReversed()) {
    const isLast = hasFindings(stepOf(name)) && !superseded.has(name);
    const round = isLast ? roundsOf(ledger, id, name, stepOf(name)).findLast(({ hasResult }) => hasResult) : undefined;
    const given = round?.jobs.flatMap(({ result }) => (result?.data as Findings | undefined) ?? []) ?? [];
    reviews.push(...given);
    hasSkipped ||= round?.status === "skipped";
    // Under `continueOnError` the run completes without them.
    if (round?.jobs.some(({ result }) => result?.status === "failed" && !result.data)) silent.push(name);
    if (given.length > 0 || superseded.has(name)) for (const need of graph.waitsFor(name)) superseded.add(need);
  }
  const root = change?.root ?? workspace;
  const placed = reviews.map((review) => ({ ...review, findings: review.findings.map((it) => fromRoot(it, root)) }));
  const ending = status === "completed" ? undefined : `It ended as ${status}. ${progress.reason ?? ""}`.trim();
  const gap = silent.length > 0 ? `A reviewer failed in ${silent.join(", ")}.` : undefined;
  return {
    ...mergeFindings(placed),
    scope: change?.description,
    firstFile: change?.firstFile,
    shortfall: ending ?? gap ?? (reviews.length === 0 && !hasSkipped ? "No step gave findings." : undefined),
  };
}

function fromRoot(finding: Finding, root: string): Finding {
  const { file = "" } = finding;
  if (isAbsolute(file)) return { ...finding, file: pathWithin(root, file) || file };
  // A diff's header puts `a/` or `b/` before every path.
  const isFromHeader = /^[ab]\//.test(file) && !existsSync(join(root, file.slice(0, 1)));
  return isFromHeader ? { ...finding, file: file.slice(2) } : finding;
}
