import type { Ledger } from "../ledger/ledger.ts";
import type { Run } from "../ledger/run.ts";
import { duration } from "../text/figures.ts";
import { describeEvent } from "../view/story.ts";
import { canRedraw, fittedTable, openFrame } from "./live.ts";

const TICK_MS = 250;

/** Shows a run's progress on standard error, which leaves standard output to the result. Returns how to stop. */
export function showProgress(ledger: Ledger, runId: string, afterEvent: number): () => void {
  const frame = canRedraw(process.stderr) ? openFrame(process.stderr) : undefined;
  const startedAt = Date.now();
  let lastEvent = afterEvent;

  function redraw(): void {
    const runs: Run[] = [ledger.runs.get(runId), ...ledger.runs.childrenOf(runId)];
    const below = ledger.runs
      .active()
      .filter(({ id, parentId }) => id !== runId && parentId !== runId && isUnder(parentId));
    frame?.(fittedTable(ledger, [...runs, ...below], process.stderr).join("\n"));
  }

  function isUnder(id: string | null): boolean {
    return ledger.runs.lineage(id).some((run) => run.id === runId);
  }

  function printNews(): void {
    for (const event of ledger.runs.eventsAfter(lastEvent)) {
      lastEvent = event.id;
      const line = isUnder(event.runId) && describeEvent(ledger, event);
      if (line) console.error(`[${duration(Date.now() - startedAt)}] ${line}`);
    }
  }

  const tick = frame ? redraw : printNews;
  const timer = setInterval(tick, TICK_MS);
  return () => {
    clearInterval(timer);
    tick();
    frame?.done();
  };
}
