import { realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { openCatalog } from "../catalog/catalog.ts";
import type { Folder } from "../catalog/shelf.ts";
import type { Site } from "../crew/intake.ts";
import { HandoffStore } from "../handoff/store.ts";
import type { Environment, SettingsSources } from "../settings/load.ts";
import { TrustStore } from "../settings/trust.ts";
import { Library } from "../workflow/library.ts";
import { savedHistoryHolds } from "./messages.ts";
import { PACKAGE_ROOT } from "./package.ts";
import type { Paths } from "./paths.ts";
import { readProviders } from "./user-files.ts";

export interface Place {
  workspace: string;
  cwd: string;
  paths: Paths;
  env: Environment;
}

/** Finds the folders that a session draws on. Project folders count from the workspace root inward. */
export function openSite({ paths, env, ...place }: Place): {
  site: Site;
  sources: SettingsSources;
  skillFolders: string[];
  library: Library;
} {
  const workspace = realpathSync(place.workspace);
  const cwd = realpathSync(place.cwd);
  const base = resolve(cwd, env.CLINE_SUBAGENT_CWD?.trim() || ".");
  const projects = [...new Set([workspace, cwd, base])].map((folder) => join(folder, ".cline"));
  const trust = new TrustStore(paths.trust);
  const isTrusted = (clineFolder: string) => trust.isTrusted(dirname(clineFolder));
  const roots: Folder[] = [
    { path: PACKAGE_ROOT, source: "bundled" },
    { path: paths.settings, source: "global" },
    ...projects.map((path): Folder => ({ path, source: "project" })),
  ];
  return {
    site: {
      workspace,
      cwd,
      catalog: openCatalog(roots, isTrusted),
      handoffs: (conversation) => new HandoffStore(paths.handoffs, conversation),
      providers: () => readProviders(paths),
      historyHolds: savedHistoryHolds,
    },
    sources: {
      globalFile: join(paths.settings, "crew.yaml"),
      projectFiles: projects.map((path) => join(path, "crew.yaml")),
      isTrusted: (file) => isTrusted(dirname(file)),
      env,
    },
    library: new Library(roots, isTrusted),
    skillFolders: roots.map(({ path }) => join(path, "skills")),
  };
}
