import { setTimeout as sleep } from "node:timers/promises";
import { Ledger } from "../../ledger/ledger.ts";
import { UNCLAIMED } from "../../ledger/runs.ts";
import { endProcesses } from "../../shell/processes.ts";
import type { Environment } from "../../system/environment.ts";
import { Notifier } from "../notify/notifier.ts";
import { type Assignment, sayReady, startProcess } from "./process.ts";

const MAX_RESTARTS = 5;
const RESTART_DELAY_MS = 500;

/**
 * Starts the host of a detached run, and starts it again if it dies. While the keeper lives, no other process takes the
 * run for interrupted, so nobody hears of an end that is none.
 */
export async function keep(assignment: Assignment, env: Environment): Promise<void> {
  const ledger = new Ledger(assignment.paths);
  // Where the keeper ends the run, no host is left to tell the user.
  const notifier = Notifier.of(ledger, { ...assignment, env });
  try {
    if (ledger.runs.claim(assignment.runId, UNCLAIMED + ledger.hostId)) await runHosts(ledger, assignment, env);
  } finally {
    await notifier.idle();
    ledger.close();
  }
}

async function runHosts(ledger: Ledger, assignment: Assignment, env: Environment): Promise<void> {
  const { runId } = assignment;
  let hasStarted = false;
  for (let restarts = 0; ; restarts++) {
    const host = startProcess("host", { ...assignment, keeper: ledger.hostId }, env);
    void host.ready.then(() => {
      hasStarted = true;
      sayReady();
    });
    const { code, cause } = await host.exited;
    host.leave();
    if (!isOurs(ledger, runId)) return;
    if (!hasStarted && code !== undefined) {
      const reason = `Its process could not start: ${cause}`;
      ledger.finish(runId, "failed", { ...ledger.runs.get(runId).progress, reason });
      throw new Error(cause);
    }
    // The dead host's commands must not work on beside the next one's.
    await endProcesses(runId);
    if (!takeBack(ledger, runId, restarts, cause)) return;
    await sleep(RESTART_DELAY_MS);
  }
}

function isOurs(ledger: Ledger, runId: string): boolean {
  return ledger.runs.hostOf(runId)?.includes(ledger.hostId) ?? false;
}

/** Takes the runs from the dead host. Returns whether they are to go on. */
function takeBack(ledger: Ledger, runId: string, restarts: number, cause: string): boolean {
  return ledger.transaction(() => {
    const stopOf = (id: string) => ledger.orders.pending(id).find(({ kind }) => kind === "stop");
    const goesOn = restarts < MAX_RESTARTS && !stopOf(runId);
    const reason = goesOn
      ? `Its process ended (${cause}), and is being started again.`
      : `Its process ended ${restarts + 1} times, last with ${cause}, and was not started again.`;
    for (const { id, progress } of ledger.runs.active().filter(({ id }) => isOurs(ledger, id))) {
      const stop = stopOf(id);
      if (stop) ledger.finish(id, "stopped", { ...progress, reason: stop.body });
      else if (id !== runId || !goesOn) ledger.finish(id, "interrupted", { ...progress, reason });
      else {
        ledger.runs.log(id, "restarted", reason);
        ledger.requeue(id, progress);
      }
    }
    return goesOn;
  });
}
