import type { RunReader } from "../../app/reading/run-reader.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { isActiveRun, pickRun } from "../../crew/find-run.ts";
import type { Run } from "../../ledger/run.ts";
import { plain } from "../../text/plain.ts";
import { askOf, questionOf } from "../../view/table.ts";
import { follow } from "../follow.ts";
import { printOutcome } from "../outcome.ts";
import { canRedraw } from "../redraw.ts";
import { warn } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";
import type { ReviewFlags } from "../work/review-flags.ts";
import { isForFindings, requireFindings } from "../work/review-output.ts";

export function attachCommand(paths: Paths, name: string | undefined, flags: ReviewFlags): Promise<void> {
  return withRuns(paths, async (runs) => {
    const run = name ? runs.find(name) : usualRun(runs);
    if (isForFindings(flags)) requireFindings(runs.stepsOf(run), run.label);
    const news = runs.follow("now");
    if (isActiveRun(run)) warn(`Following ${plain(run.label)} (${run.id}). Ctrl-C leaves it running.`);
    // A log shows only what happens from now on, and so would not say what has been waiting.
    if (!canRedraw(process.stderr))
      for (const summary of runs.family(run.id).map((it) => runs.summary(it))) {
        const { label, request } = summary;
        const asks = [...askOf(summary, "crew"), ...questionOf(summary, "crew")];
        if (asks.length > 0) warn(asks.join("\n"));
        else if (request?.kind === "question") warn(plain(`${label} asks: ${request.text}`));
      }
    printOutcome(runs, await follow(runs, run.id, news, "guest"), flags);
  });
}

/** The one top-level run here that is active, or where none is, the one that ended last. */
function usualRun(runs: RunReader): Run {
  const isTopLevel = ({ parentId }: Run) => !parentId;
  const active = runs.isEmpty ? [] : runs.active().filter(isTopLevel);
  if (active.length > 0) return pickRun(active, undefined, "run");
  const byEnd = runs
    .notable()
    .filter(isTopLevel)
    .sort((a, b) => a.updatedAt - b.updatedAt);
  return pickRun(byEnd.slice(-1), undefined, "run");
}
