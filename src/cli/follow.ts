import type { News } from "../app/reading/run-reader.ts";
import type { RunControl } from "../app/run-control.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { attempt } from "../system/attempt.ts";
import { LIMIT_REACHED } from "./exit-codes.ts";
import { bindKey } from "./keys.ts";
import { openProgress } from "./progress.ts";
import { noteSignal } from "./signals.ts";
import { warn } from "./terminal.ts";

/**
 * Stays with a run until it ends, and sets the exit code. Ctrl-C stops a run that this process hosts, and `d` detaches
 * it. A `guest` only leaves. Whoever leaves gets the run as it stands. Progress goes to standard error, which leaves
 * standard output to the result.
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
  let hint = role === "host" ? "d detaches it, Ctrl-C stops it" : "d or Ctrl-C leaves it running";
  let leaving: Promise<void> | undefined;
  const unbind = bindKey("d", () => {
    if (signalled || leaving) return;
    hint = "Detaching…";
    // A run that cannot be moved ends with the cause, and so ends the wait.
    leaving = (role === "host" ? runs.detach(runId) : Promise.resolve()).then(() => left.abort(), warn);
  });
  const progress = openProgress(runs, runId, news, () => hint);
  const run = await runs.ended(runId, left.signal).finally(() => {
    unbind();
    progress.close();
  });
  if (isActive(run.status)) process.exitCode = signalled;
  else if (run.status !== "completed")
    process.exitCode = signalled ?? (run.status === "limit_reached" ? LIMIT_REACHED : 1);
  return run;
}
