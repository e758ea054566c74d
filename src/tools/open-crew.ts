import { guardForChildren } from "../cline/open-guard.ts";
import { CHILD_MARK } from "../cline/orphan-watch.ts";
import { ownSdk } from "../cline/own-sdk.ts";
import type { Paths } from "../cline/paths.ts";
import type { openSite } from "../cline/site.ts";
import { ThreadedRunner } from "../cline/threaded-runner.ts";
import { isAutoApproveOff } from "../cline/user-files.ts";
import { Crew, type CrewParts } from "../crew/crew.ts";
import type { Environment } from "../settings/load.ts";
import { Conductor } from "../workflow/conductor.ts";
import { childTools } from "./run-tool.ts";

export interface CrewOptions extends Pick<CrewParts, "conversation" | "ledger" | "settings" | "steer" | "onFault"> {
  place: ReturnType<typeof openSite>;
  paths: Paths;
  env: Environment;
  /** Absent: this package's own copy. */
  resolveSdk?(): string;
}

/** A crew whose children are Cline sessions in this process. Every face gets its crew here. */
export function openCrew({ place, paths, env, resolveSdk = ownSdk, ...parts }: CrewOptions): Crew {
  const { site, skillFolders, library } = place;
  const crew: Crew = new Crew({
    ...parts,
    settings() {
      const settings = parts.settings();
      const parentAsks = isAutoApproveOff(paths) || parts.ledger.conversations.is(parts.conversation, "approvesByHand");
      return { ...settings, approvals: settings.approvals ?? (parentAsks ? "ask" : "auto") };
    },
    site,
    runner: new ThreadedRunner({
      resolveSdk,
      env,
      scratchDir: paths.hosts,
      providersFile: paths.providers,
      skillFolders,
    }),
    guard: guardForChildren({ paths, env, workspace: site.workspace, cwd: site.cwd }),
    // A check runs code that a child has edited, so it must not pass for the user either.
    machine: { env: { ...env, [CHILD_MARK]: "check" }, worktrees: paths.worktrees },
    toolsFor: (child) => childTools(child, { site, library, crew: () => crew }),
    conduct: (run, settings) => new Conductor(run, settings, crew, library),
  });
  return crew;
}
