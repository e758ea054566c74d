import { setTimeout as sleep } from "node:timers/promises";
import { Ledger } from "../../ledger/ledger.ts";
import { UNCLAIMED } from "../../ledger/runs.ts";
import { endProcesses } from "../../shell/processes.ts";
import type { Environment } from "../../system/environment.ts";
import { UnwritableError } from "../../system/errors.ts";
import { Notifier } from "../notify/notifier.ts";
import { type Assignment, type Exit, MAX_RESTARTS, PATIENCE, sayReady, startProcess } from "./process.ts";

const LOOK_MS = 250;
const RESTART_DELAY_MS = 500;

/**
 * Starts the host of a detached run, and starts it again if it dies. While the keeper lives, no other process takes the
 * run for interrupted, so nobody hears of an end that is none.
 */
export async function keep(assignment: Assignment, env: Environment): Promise<void> {
  const ledger = new Ledger(assignment.paths, PATIENCE);
  // Where the keeper ends the run, no host is left to tell the user.
  const notifier = Notifier.of(ledger, { ...assignment, env });
  try {
    if (assignment.keeper) ledger.succeed(assignment.keeper);
    else if (!ledger.runs.claim(assignment.runId, UNCLAIMED + ledger.hostId)) return;
    await runHosts(ledger, assignment, env);
  } catch (error) {
    if (error instanceof UnwritableError && isOurs(ledger, assignment.runId))
      await notifier.tellOfUnrecordedEnd(assignment.runId, error.message);
    throw error;
  } finally {
    await notifier.idle();
    ledger.close();
  }
}

async function runHosts(ledger: Ledger, { host: atWork, ...assignment }: Assignment, env: Environment): Promise<void> {
  const { runId, restarts: before = 0 } = assignment;
  let hasStarted = atWork !== undefined;
  async function runHost(restarts: number): Promise<Exit> {
    const host = startProcess("host", { ...assignment, keeper: ledger.hostId, restarts }, env);
    void host.ready.then(() => {
      hasStarted = true;
      sayReady();
    });
    return host.exited.finally(host.leave);
  }
  for (let restarts = before; ; restarts++) {
    const { code, cause } = await (atWork && restarts === before ? outlive(ledger, atWork) : runHost(restarts));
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

/** Waits for a host that another keeper started. Only a process's parent learns how it ended. */
async function outlive(ledger: Ledger, host: string): Promise<Exit> {
  while (ledger.isAlive(host)) await sleep(LOOK_MS);
  return { cause: "an unknown cause" };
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
