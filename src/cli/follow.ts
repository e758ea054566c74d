import { constants } from "node:os";
import type { Caller } from "../crew/caller.ts";
import type { Crew } from "../crew/crew.ts";
import { orderStop } from "../crew/host/orders.ts";
import type { ParentModel, Run } from "../ledger/run.ts";
import { LIMIT_REACHED } from "./exit-codes.ts";
import { showProgress } from "./run-progress.ts";

/** The user at a terminal, who has no conversation of a model to show. */
export function userIn(conversation: string, model?: ParentModel): Caller {
  return { conversation, model, planMode: false, receipt: "", history: () => [] };
}

/** Stays with a run that this process hosts until it ends. Ctrl-C stops it. */
export async function follow(crew: Crew, runId: string, lastEvent: number): Promise<{ run: Run; exitCode: number }> {
  const { ledger } = crew;
  let signalled: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      // A second one does not wait. The run then reads as interrupted, and resumes all the same.
      if (signalled) process.exit(signalled);
      signalled = 128 + constants.signals[signal];
      orderStop(ledger, runId, `It was stopped by ${signal === "SIGINT" ? "Ctrl-C" : signal}.`);
    });
  }
  const endProgress = showProgress(ledger, runId, lastEvent);
  const user = userIn(ledger.runs.get(runId).conversation);
  await crew.wait(user, { runIds: [runId], until: "all", ignoreRequests: true }).finally(endProgress);
  const run = ledger.runs.get(runId);
  if (run.status === "completed") return { run, exitCode: 0 };
  return { run, exitCode: signalled ?? (run.status === "limit_reached" ? LIMIT_REACHED : 1) };
}
