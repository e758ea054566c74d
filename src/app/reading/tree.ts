import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import { type StepState, stepStates } from "../../workflow/run/outline.ts";
import { type RunSummary, summaryOf } from "./summary.ts";

export type TreeRow = { depth: number } & (
  | { run: RunSummary }
  /** A step that has no child yet, or several. */
  | { step: StepState }
  | { leftOut: number }
);

/** The runs as a tree, oldest first. Of more than `room` siblings, those that matter most are shown. */
export function treeOf(ledger: Ledger, runs: readonly Run[], room: number): TreeRow[] {
  const known = new Set(runs.map(({ id }) => id));
  const children = Map.groupBy(runs, ({ parentId }) => (parentId && known.has(parentId) ? parentId : ""));

  function siblings(all: readonly Run[], depth: number): TreeRow[] {
    const shown = new Set(all.toSorted((a, b) => urgency(b) - urgency(a) || b.updatedAt - a.updatedAt).slice(0, room));
    const rest = all.length - shown.size;
    return [
      ...all.flatMap((run) => (shown.has(run) ? branch(run, depth) : [])),
      ...(rest > 0 ? [{ depth, leftOut: rest }] : []),
    ];
  }

  function branch(run: Run, depth: number): TreeRow[] {
    const summary = summaryOf(ledger, run);
    const below = children.get(run.id) ?? [];
    return [
      { depth, run: summary },
      ...(summary.kind === "workflow" ? steps(run, below, depth + 1) : siblings(below, depth + 1)),
    ];
  }

  function steps(workflow: Run, below: readonly Run[], depth: number): TreeRow[] {
    const stepOf = ledger.workflows.stepsByChild(workflow.id);
    const byStep = Map.groupBy(below, ({ id }) => stepOf.get(id));
    const rows = stepStates(ledger, workflow.id).flatMap((step) => {
      const own = byStep.get(step.name) ?? [];
      return step.jobs === 1 && own.length > 0 ? siblings(own, depth) : [{ depth, step }, ...siblings(own, depth + 1)];
    });
    // A child whose job was given to another on a resume belongs to no step.
    return [...rows, ...siblings(byStep.get(undefined) ?? [], depth)];
  }

  return siblings(children.get("") ?? [], 0);
}

function urgency({ status, progress }: Run): number {
  if (isActive(status)) return { waiting: 5, running: 4, queued: 1 }[status];
  if (progress.worktree?.state === "unmerged") return 3;
  return status === "completed" ? 0 : 2;
}
