import { dirname, join } from "node:path";
import { PACKAGE_NAME } from "../cline/files/package.ts";
import { Guard, type GuardParts } from "../guard/guard.ts";
import { TrustStore } from "../settings/trust.ts";
import type { ProjectOptions } from "./project-options.ts";

/** The folders must be without links, as trust is recorded. Nothing else of the project is opened. */
export function openGuard(
  by: GuardParts["by"],
  { paths, env, workspace, cwd }: ProjectOptions,
  otherProjects: readonly string[] = [],
): Guard {
  const guarded = [
    paths.settings,
    paths.guard,
    paths.hosts,
    paths.sdkCopies,
    paths.globalHooks,
    ...["", "-wal", "-shm"].map((suffix) => paths.ledger + suffix),
    // These can remove the plugin or switch hooks off.
    join(paths.plugins, PACKAGE_NAME),
    join(paths.plugins, "_installed"),
    join(dirname(paths.plugins), "hooks"),
    paths.globalState,
  ];
  return new Guard({
    by,
    folder: paths.guard,
    place: { workspace, cwd, home: paths.home, env, guarded },
    sources: {
      globalFile: join(paths.settings, "crew.yaml"),
      projects: [...new Set([...otherProjects, workspace, cwd])],
      trust: new TrustStore(paths.trust),
      cacheFile: join(paths.guard, "parsed.json"),
    },
  });
}
