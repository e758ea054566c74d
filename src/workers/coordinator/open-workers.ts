import type { Crew } from "../../crew/crew.ts";
import type { Settings } from "../../settings/schema.ts";
import { messageOf } from "../../system/errors.ts";
import type { Workers } from "../../workflow/run/workers.ts";
import { Checkout } from "../../worktree/checkout.ts";
import { GitRemote } from "../git-remote.ts";
import { type Machine, requireWorkerSettings, Server } from "../server.ts";
import { JobRefs } from "./job-refs.ts";
import { jobsOut, noteLeftovers, removeRefs } from "./leftovers.ts";
import { type Coordinator, WorkerChild } from "./worker-child.ts";

export async function openWorkers(runId: string, settings: Settings, crew: Crew, machine: Machine): Promise<Workers> {
  const server = new Server(requireWorkerSettings(settings, machine.paths), machine);
  const listed = await server.listedWorkers().catch(async (error) => {
    await server.close();
    throw error;
  });
  const refs = new Map<string, Promise<JobRefs>>();
  async function openRefs(repo: string): Promise<JobRefs> {
    const { store } = await Checkout.around(repo, crew.project.env);
    return new JobRefs(new GitRemote(server.settings.gitRemote, store));
  }
  const coordinator: Coordinator = {
    crew,
    server,
    children: new Set(),
    refsFor: (repo) => refs.get(repo) ?? (refs.set(repo, openRefs(repo)).get(repo) as Promise<JobRefs>),
  };
  noteLeftovers(runId, machine.paths);
  return {
    slots: listed.reduce((all, { slots }) => all + slots, 0),
    driverFor: (run, settings) => new WorkerChild(run, settings, coordinator),
    async close() {
      await server.close();
      if (jobsOut(crew.ledger, runId).length > 0)
        return `Some jobs are still with the workers. crew run --resume ${runId} collects them, and crew stop ${runId} stops them.`;
      return removeRefs(runId, server.settings, machine).then(
        () => undefined,
        (error) => `Its refs are still on the git remote, until crew clean removes them. ${messageOf(error)}`,
      );
    },
  };
}
