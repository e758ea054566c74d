import type { Settings, WorkerSettings } from "../settings/schema.ts";
import type { Environment } from "../system/environment.ts";
import { GitRemote } from "./git-remote.ts";
import type { WorkerFacts } from "./protocol.ts";
import { type Machine, requireWorkerSettings, Server } from "./server.ts";

export function checkRemote({ gitRemote }: WorkerSettings, env: Environment): Promise<void> {
  return GitRemote.fromNowhere(gitRemote, env, (remote) => remote.check());
}

/** Throws with the first reason why jobs could not be sent now. */
export async function checkWorkers(settings: Settings, machine: Machine): Promise<WorkerFacts[]> {
  const server = new Server(requireWorkerSettings(settings, machine.paths), machine);
  try {
    return (await Promise.all([server.liveWorkers(), checkRemote(server.settings, machine.env)]))[0];
  } finally {
    await server.close();
  }
}
