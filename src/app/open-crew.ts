import type { Paths } from "../cline/files/paths.ts";
import { isAutoApproveOff } from "../cline/files/user-files.ts";
import { ownSdk } from "../cline/runner/own-sdk.ts";
import { ThreadedRunner } from "../cline/runner/threaded-runner.ts";
import { Crew, type CrewParts } from "../crew/crew.ts";
import type { Environment } from "../settings/load.ts";
import { CHILD_MARK } from "../shell/marks.ts";
import { systemShell } from "../shell/shell.ts";
import { runCommandsTool } from "../tools/run-commands.ts";
import { childTools } from "../tools/run-tool.ts";
import { WorkflowDriver } from "../workflow/run/workflow-driver.ts";
import { guardForChildren } from "./open-guard.ts";
import type { openSite } from "./project.ts";

export interface CrewOptions extends Pick<CrewParts, "conversation" | "ledger" | "settings" | "steer" | "onFault"> {
  place: ReturnType<typeof openSite>;
  paths: Paths;
  env: Environment;
  /** Absent: this package's own copy. */
  resolveSdk?(): string;
  /** For a face that has opened it ahead of the crew. */
  runner?: ThreadedRunner;
}

type RunnerOptions = Pick<CrewOptions, "place" | "paths" | "env" | "resolveSdk">;

export function openRunner({ place, paths, env, resolveSdk = ownSdk }: RunnerOptions): ThreadedRunner {
  const { skillFolders } = place;
  return new ThreadedRunner({
    resolveSdk,
    env,
    scratchDir: paths.hosts,
    providersFile: paths.providers,
    learnedWindowsFile: paths.learnedWindows,
    skillFolders,
  });
}

/** A crew whose children are Cline sessions in this process. Every face gets its crew here. */
export function openCrew({ place, paths, env, resolveSdk, ...parts }: CrewOptions): Crew {
  const { site, workflowCatalog } = place;
  const crew: Crew = new Crew({
    ...parts,
    settings() {
      const settings = parts.settings();
      const parentAsks = isAutoApproveOff(paths) || parts.ledger.conversations.is(parts.conversation, "approvesByHand");
      return { ...settings, approvals: settings.approvals ?? (parentAsks ? "ask" : "auto") };
    },
    site,
    runner: parts.runner ?? openRunner({ place, paths, env, resolveSdk }),
    guard: guardForChildren({ paths, env, workspace: site.workspace, cwd: site.cwd }),
    // Git may run code that a child has edited, so it must not pass for the user either.
    machine: {
      env: { ...env, [CHILD_MARK]: env[CHILD_MARK] || "crew" },
      shell: systemShell(),
      worktrees: paths.worktrees,
    },
    toolsFor: (child) => [
      ...runCommandsTool(child, crew.machine),
      ...childTools(child, { site, workflowCatalog, crew: () => crew }),
    ],
    workflowDriver: (run, settings) => new WorkflowDriver(run, settings, crew, workflowCatalog),
  });
  return crew;
}
