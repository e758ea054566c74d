import type { News } from "../app/reading/run-reader.ts";
import type { RunControl } from "../app/run-control.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { attempt } from "../system/attempt.ts";
import { duration } from "../text/figures.ts";
import { describeEvent } from "../view/run-log.ts";
import { LIMIT_REACHED } from "./exit-codes.ts";
import { canRedraw, fittedTable, openFrame } from "./redraw.ts";
import { noteSignal } from "./signals.ts";

const TICK_MS = 250;

/**
 * Stays with a run until it ends, and sets the exit code. Ctrl-C stops a run that this process hosts. A `guest` only
 * leaves, and gets the run as it stands. Progress goes to standard error, which leaves standard output to the result.
 */
export async function follow(
  runs: RunControl,
  runId: string,
  news: () => News[],
  role: "host" | "guest" = "host",
): Promise<Run> {
  const left = new AbortController();
  let signalled: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      // A second one does not wait. The run then reads as interrupted, and resumes all the same.
      if (signalled) process.exit(signalled);
      signalled = noteSignal(signal);
      if (role === "guest") left.abort();
      // Where the ledger takes no order, the run is interrupted for that very reason.
      else attempt(() => runs.stop([runId], `It was stopped by ${signal === "SIGINT" ? "Ctrl-C" : signal}.`));
    });
  }
  const frame = canRedraw(process.stderr) ? openFrame(process.stderr) : undefined;
  const startedAt = Date.now();
  function show(): void {
    if (frame) frame(fittedTable(runs, runs.family(runId), process.stderr).join("\n"));
    else
      for (const event of news()) {
        const line = runs.isUnder(event.runId, runId) && describeEvent(event);
        if (line) console.error(`[${duration(Date.now() - startedAt)}] ${line}`);
      }
  }
  const timer = setInterval(show, TICK_MS);
  const run = await runs.ended(runId, left.signal).finally(() => clearInterval(timer));
  show();
  frame?.done();
  if (isActive(run.status)) process.exitCode = signalled;
  else if (run.status !== "completed")
    process.exitCode = signalled ?? (run.status === "limit_reached" ? LIMIT_REACHED : 1);
  return run;
}
