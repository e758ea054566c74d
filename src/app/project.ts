import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { openCatalog } from "../catalog/catalog.ts";
import { inPrecedence, projectRoots, userRoots } from "../catalog/roots.ts";
import { PACKAGE_ROOT } from "../cline/files/package.ts";
import { openParentApp } from "../cline/files/parent-app.ts";
import { readProviders } from "../cline/files/user-files.ts";
import { savedHistoryHolds } from "../cline/messages/history.ts";
import { ownSdk } from "../cline/runner/own-sdk.ts";
import { SavedCatalog } from "../cline/runner/saved-catalog.ts";
import type { Project } from "../crew/project.ts";
import { HandoffStore } from "../handoff/store.ts";
import { loadSettings, type SettingsSources } from "../settings/load.ts";
import type { Settings } from "../settings/schema.ts";
import { TrustStore } from "../settings/trust.ts";
import { systemShell } from "../shell/shell.ts";
import { attempt } from "../system/attempt.ts";
import { CHILD_MARK } from "../system/environment.ts";
import { WorkflowCatalog } from "../workflow/definition/catalog.ts";
import { openSandbox } from "./open-sandbox.ts";
import type { ProjectOptions } from "./project-options.ts";
import { settingsSources } from "./settings-sources.ts";

export type { ProjectOptions };

/** A project with the parts that only the layers above the crew know. */
export interface OpenProject extends Project {
  options: ProjectOptions & { resolveSdk(): string };
  sources: SettingsSources;
  /** Read at each use, so that an edit needs no restart. */
  settings(): Settings;
  workflowCatalog: WorkflowCatalog;
}

/** Finds the folders that a session draws on. Project folders count from the workspace root inward. */
export function openProject(options: ProjectOptions): OpenProject {
  const { paths, env, resolveSdk = ownSdk, log, app } = options;
  const workspace = realpathSync(options.workspace);
  const cwd = realpathSync(options.cwd);
  const base = resolve(cwd, env.CLINE_SUBAGENT_CWD?.trim() || ".");
  const projects = [...new Set([workspace, cwd, base])];
  const trust = new TrustStore(paths.trust);
  const sources = settingsSources(paths, env, projects);
  const roots = inPrecedence([
    { path: PACKAGE_ROOT, source: "bundled" },
    ...userRoots(paths.home, paths.toolHomes),
    { path: paths.settings, source: "global" },
    ...projects.flatMap(projectRoots),
  ]);
  const own = roots.filter(({ maker }) => !maker);
  // Broken settings may be the ones that say no. Every launch reports them.
  const rootsNow = () =>
    attempt(() => loadSettings(sources).foreignFolders)
      ? roots
      : roots.filter(({ maker = "cline" }) => maker === "cline");
  return {
    options: { ...options, workspace, cwd, resolveSdk },
    workspace,
    cwd,
    catalog: openCatalog(rootsNow, (project, file) => trust.covers(project, file)),
    handoffs: (conversation) => new HandoffStore(paths.handoffs, conversation),
    providers: () => readProviders(paths),
    models: new SavedCatalog(paths, resolveSdk, log),
    parentApp: openParentApp(paths, env, app),
    hasNoTerminal: options.hasNoTerminal,
    historyHolds: savedHistoryHolds,
    // Git may run code that a child has edited, so it must not pass for the user either.
    env: { ...env, [CHILD_MARK]: env[CHILD_MARK] || "crew" },
    shell: systemShell(),
    sandbox: openSandbox({ ...options, workspace, cwd }),
    worktrees: paths.worktrees,
    sources,
    settings: () => loadSettings(sources),
    workflowCatalog: new WorkflowCatalog(own, (clineFolder) => trust.isTrusted(dirname(clineFolder))),
  };
}
