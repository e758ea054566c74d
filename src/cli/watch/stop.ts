import { STOP_PATIENCE_MS } from "../../app/run-control.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { hasLeftovers } from "../../crew/child/background.ts";
import { isActive } from "../../ledger/run.ts";
import { counted } from "../../text/figures.ts";
import { plain } from "../../text/plain.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

/** Without names, it stops all. */
export function stopCommand(paths: Paths, names: readonly string[]): Promise<void> {
  return withRuns(paths, async (runs) => {
    const stopped = names.length > 0 ? runs.stop(names) : runs.stopAll();
    const patience = AbortSignal.timeout(STOP_PATIENCE_MS);
    for (const run of stopped) {
      const { id, label, status: before } = run;
      const { status } = await runs.ended(id, patience);
      if (isActive(status)) process.exitCode = 1;
      const outcome = isActive(status) ? "its process has not answered. It stops when that does" : status;
      const leftovers = hasLeftovers(run) ? " What it left running is stopped." : "";
      say(`${plain(label)} (${id}): ${isActive(before) ? outcome : `had already ended as ${status}`}.${leftovers}`);
    }
    const withWorkers = await runs.stopJobs(names);
    if (stopped.length + withWorkers.length === 0) say("Nothing is running here.");
    for (const { run, jobs } of withWorkers)
      say(`${plain(run.label)} (${run.id}): stopped ${counted(jobs, "job")} that it had left with the workers.`);
  });
}
