import { setTimeout as sleep } from "node:timers/promises";
import { Ledger } from "../../ledger/ledger.ts";
import { attempt } from "../../system/attempt.ts";
import type { Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { hostCrew } from "../host-crew.ts";
import { openProject } from "../project.ts";
import { type Assignment, MAX_RESTARTS, PATIENCE, sayReady, startProcess } from "./process.ts";

const POLL_MS = 100;
const KEEPER_LOOK_MS = 250;

/** Hosts one detached run, with all below it, until it has ended. */
export async function host(assignment: Assignment, env: Environment): Promise<void> {
  const { runId, keeper, choices, sdkUrl, paths, workspace, cwd, app } = assignment;
  const place = { paths, workspace, cwd, app };
  process.chdir(place.cwd);
  const ledger = new Ledger(paths, PATIENCE);
  ledger.keeper = keeper;
  // Nobody reads this process's output, so a fault goes where `crew log` shows it.
  const faults = new Set<string>();
  const log = (fault: unknown) => {
    const message = messageOf(fault);
    if (!faults.has(message)) attempt(() => ledger.runs.log(runId, "fault", message));
    faults.add(message);
  };
  process.on("unhandledRejection", log);
  const project = openProject({ ...place, env, log, resolveSdk: () => sdkUrl });
  const { conversation } = ledger.runs.get(runId);
  const crew = hostCrew({ conversation, project, ledger, choices, isDetached: true });
  crew.takeUp(runId);
  sayReady();
  const ended = new AbortController();
  replaceKeepers(ledger, assignment, { ...env }, ended.signal).catch((fault) => ended.signal.aborted || log(fault));
  while (crew.hosts(runId)) {
    // It would read as running for as long as the disk is full.
    if (ledger.unrecorded.has(runId)) throw ledger.unrecorded.get(runId);
    await sleep(POLL_MS);
  }
  ended.abort();
  await crew.dispose();
  ledger.close();
}

/** Starts another keeper whenever the last has died, until `signal` aborts. */
async function replaceKeepers(ledger: Ledger, assignment: Assignment, env: Environment, signal: AbortSignal) {
  const [keeper = "", host] = ledger.hostId.split("+");
  while (ledger.isAlive(keeper)) await sleep(KEEPER_LOOK_MS, undefined, { signal });
  let cause = "";
  for (let restarts = 0; restarts < MAX_RESTARTS; restarts++) {
    ({ cause } = await startProcess("keeper", { ...assignment, host }, env).exited);
    await sleep(KEEPER_LOOK_MS, undefined, { signal });
  }
  throw new Error(`Its keeper ended ${MAX_RESTARTS + 1} times, last with ${cause}, and was not started again.`);
}
