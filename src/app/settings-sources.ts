import { dirname, join } from "node:path";
import type { Paths } from "../cline/files/paths.ts";
import type { SettingsSources } from "../settings/load.ts";
import { TrustStore } from "../settings/trust.ts";
import type { Environment } from "../system/environment.ts";

/** Where the settings come from. The project's folders count from the workspace root inward. */
export function settingsSources(paths: Paths, env: Environment, projects: readonly string[]): SettingsSources {
  const trust = new TrustStore(paths.trust);
  return {
    globalFile: join(paths.settings, "crew.yaml"),
    projectFiles: [...new Set(projects)].map((folder) => join(folder, ".cline", "crew.yaml")),
    isTrusted: (file) => trust.isTrusted(dirname(dirname(file))),
    env,
  };
}
