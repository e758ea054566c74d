import { setTimeout as sleep } from "node:timers/promises";
import { Ledger } from "../../ledger/ledger.ts";
import { attempt } from "../../system/attempt.ts";
import type { Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { hostCrew } from "../host-crew.ts";
import { openProject } from "../project.ts";
import { type Assignment, sayReady } from "./process.ts";

const POLL_MS = 100;

/** Hosts one detached run, with all below it, until it has ended. */
export async function host({ runId, keeper, choices, sdkUrl, ...place }: Assignment, env: Environment): Promise<void> {
  process.chdir(place.cwd);
  const ledger = new Ledger(place.paths);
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
  while (crew.hosts(runId)) await sleep(POLL_MS);
  await crew.dispose();
  ledger.close();
}
