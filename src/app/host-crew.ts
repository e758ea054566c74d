import { isAutoApproveOff } from "../cline/files/user-files.ts";
import { ThreadedRunner } from "../cline/runner/threaded-runner.ts";
import { Crew, type CrewParts } from "../crew/crew.ts";
import { followMove } from "../crew/worktrees/moved.ts";
import { within } from "../system/deadline.ts";
import { runCommandsTool } from "../tools/run-commands.ts";
import { childTools } from "../tools/run-tool.ts";
import { WorkflowDriver } from "../workflow/run/workflow-driver.ts";
import { guardForChildren } from "./child-guard.ts";
import { type Choices, settingsUnder } from "./choices.ts";
import { launchDetached } from "./detach/launch.ts";
import { Notifier } from "./notify/notifier.ts";
import type { OpenProject } from "./project.ts";

const NOTIFY_PATIENCE_MS = 1_500;

export interface HostOptions extends Pick<CrewParts, "conversation" | "ledger" | "steer"> {
  project: OpenProject;
  /** They outrank the project's settings. */
  choices?: Choices;
  /** Whether this process is a detached run's own. */
  isDetached?: boolean;
  /** For a session that has opened it ahead of the crew. */
  runner?: CrewParts["runner"];
}

export function openRunner({ options: { paths, env, resolveSdk } }: OpenProject): ThreadedRunner {
  return new ThreadedRunner({
    resolveSdk,
    env,
    scratchDir: paths.hosts,
    providersFile: paths.providers,
    editorFiles: { globalState: paths.globalState, secrets: paths.secrets },
    learnedWindowsFile: paths.learnedWindows,
  });
}

/** A crew whose children are Cline sessions in this process. */
export function hostCrew({ project, choices = {}, isDetached, ...parts }: HostOptions): Crew {
  const { options, workflowCatalog } = project;
  const { paths } = options;
  followMove(parts.ledger, options.workspace);
  const notifier = Notifier.of(parts.ledger, options);
  notifier.hasParentModel = parts.steer !== undefined;
  const crew: Crew = new Crew({
    ...parts,
    // Cline gives a plugin 3 s to end. A command that takes longer goes on without it.
    finishUp: () => (parts.steer ? within(NOTIFY_PATIENCE_MS, notifier.idle()).catch(() => {}) : notifier.idle()),
    settings() {
      const settings = settingsUnder(project, choices);
      const parentAsks = isAutoApproveOff(paths) || parts.ledger.conversations.is(parts.conversation, "approvesByHand");
      return { ...settings, approvals: settings.approvals ?? (parentAsks ? "ask" : "auto") };
    },
    project,
    detach: isDetached ? undefined : (runId) => launchDetached(runId, parts.ledger, project, choices),
    onFault: (fault) => options.log?.(fault),
    runner: parts.runner ?? openRunner(project),
    guard: guardForChildren(options),
    toolsFor: (child) => [
      ...runCommandsTool(child, crew.project),
      ...childTools(child, { project, workflowCatalog, crew: () => crew }),
    ],
    workflowDriver: (run, settings) =>
      new WorkflowDriver(run, settings, crew, workflowCatalog, async () =>
        (await import("../workers/coordinator/open-workers.ts")).openWorkers(run.id, settings, crew, options),
      ),
  });
  return crew;
}
