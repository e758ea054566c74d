import type { Crew } from "../../crew/crew.ts";
import type { Settings } from "../../settings/schema.ts";
import { messageOf } from "../../system/errors.ts";
import type { Workers } from "../../workflow/run/workers.ts";
import { type Machine, requireWorkerSettings, Server } from "../server.ts";
import { excludesOf } from "./excludes.ts";
import { refsByRepository } from "./job-refs.ts";
import { childrenWithJobs, noteLeftovers, removeRefs } from "./leftovers.ts";
import { type Coordinator, WorkerChild } from "./worker-child.ts";

export async function openWorkers(runId: string, settings: Settings, crew: Crew, machine: Machine): Promise<Workers> {
  const server = new Server(requireWorkerSettings(settings, machine.paths), machine);
  const listed = await server.listedWorkers().catch(async (error) => {
    await server.close();
    throw error;
  });
  const refsFor = refsByRepository(server.settings.gitRemote, crew.project.env);
  const coordinator: Coordinator = {
    crew,
    server,
    children: new Set(),
    refsFor,
    excludesOf: (repo) => excludesOf(repo, machine.paths.home, crew.project.env),
  };
  await noteLeftovers(runId, machine.paths);
  return {
    slots: listed.reduce((all, { slots }) => all + slots, 0),
    driverFor: (run, settings) => new WorkerChild(run, settings, coordinator),
    async close() {
      await server.close();
      // Its next process goes on with the same jobs.
      if (crew.ledger.handedOver.has(runId)) return undefined;
      if (childrenWithJobs(crew.ledger, runId).length > 0)
        return `Some jobs are still with the workers. crew run --resume ${runId} collects them, and crew stop ${runId} takes them back.`;
      return removeRefs(runId, server.settings, machine).then(
        () => undefined,
        (error) => `Its refs are still on the git remote, until crew clean removes them. ${messageOf(error)}`,
      );
    },
  };
}
