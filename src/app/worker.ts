import { defaultModel } from "../cline/files/default-model.ts";
import { Ledger } from "../ledger/ledger.ts";
import { withGitSettings } from "../system/environment.ts";
import { serve } from "../workers/worker/serve.ts";
import { hostCrew, openRunner } from "./host-crew.ts";
import { Notifier } from "./notify/notifier.ts";
import { onlyTheUserCan } from "./only-user.ts";
import { openProject, type ProjectOptions } from "./project.ts";
import { refuseApprovals } from "./sent-runs.ts";

export interface WorkerOptions {
  name: string;
  slots: number;
  closing: AbortSignal;
  say(line: string): void;
}

/** `crew worker`. The folder that it is started in plays no part. */
export async function runWorker(
  given: Pick<ProjectOptions, "paths" | "env" | "log">,
  options: WorkerOptions,
): Promise<void> {
  onlyTheUserCan("start a worker", given.env);
  const { paths } = given;
  // A job's commands have no use for the key to the queue.
  const env = Object.fromEntries(
    Object.entries(given.env).filter(([name]) => !/^(TEMPORAL_|CLINE_SUBAGENT_CWD$)/.test(name)),
  );
  const projectIn = (folder: string, gitSettings = {}) =>
    openProject({
      ...given,
      env: withGitSettings(env, gitSettings),
      workspace: folder,
      cwd: folder,
      hasNoTerminal: true,
    });
  const own = projectIn(paths.home);
  refuseApprovals(own.settings(), paths);
  if (own.settings().backend === "remote")
    throw new Error("A worker runs its jobs in worktrees of its own, which the remote backend cannot reach.");
  const usualModel = () => defaultModel(paths, own.settings().defaults);
  usualModel();

  const [ledger, runner] = [new Ledger(paths), openRunner(own)];
  runner.warmUp();
  // The coordinator tells the user of the run.
  Notifier.of(ledger, own.options).mute();
  try {
    await serve(
      {
        ...options,
        ledger,
        runner,
        usualModel,
        settings: own.settings,
        crewIn({ folder, gitSettings }, conversation, runner, change) {
          const project = projectIn(folder, gitSettings);
          const settings = () => change(project.settings());
          return hostCrew({ conversation, project: { ...project, settings }, ledger, runner, isDetached: true });
        },
      },
      given,
    );
  } finally {
    await runner.dispose();
    ledger.close();
  }
}
