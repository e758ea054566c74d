import { readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_NAME } from "../../cline/files/package.ts";
import { projectPluginFolder, userPluginFolders } from "../../cline/files/plugin-files.ts";
import { projectPlugins } from "../../settings/project-plugins.ts";
import { TrustStore } from "../../settings/trust.ts";
import { attempt } from "../../system/attempt.ts";
import { messageOf } from "../../system/errors.ts";
import { readJsonFile } from "../../system/json-file.ts";
import { pathWithin } from "../../system/path-within.ts";
import { isFolder } from "../../system/read-file.ts";
import { about, type DoctorCheck, type DoctorContext, error, info, type Observation } from "../check.ts";
import { clashes, type PluginEntry } from "../plugins/clashes.ts";
import { diagnose, inspect, tryLoading } from "../plugins/diagnosis.ts";
import { readImports } from "../plugins/imports.ts";
import { layoutFaults } from "../plugins/layout.ts";
import { loadTimes } from "../plugins/load-times.ts";
import { usualModel } from "../plugins/usual-model.ts";
import { loadBudgetMs, Probe } from "../probe/probe.ts";

const NOT_INSTALLED = info(`${PACKAGE_NAME} is not among them; \`crew install\` puts it into Cline`);

export const plugins: DoctorCheck = {
  subject: "Plugins",
  async run(context) {
    const folders = [...new Set([...userPluginFolders(context.paths), projectPluginFolder(context.workspace)])].filter(
      (folder) => isFolder(folder) && readdirSync(folder).length > 0,
    );
    if (folders.length === 0) return [info("none; `crew install` puts the crew into Cline")];
    const probe = new Probe(context.env, context.workspace);
    try {
      return await examineAll(probe, folders, context);
    } catch (fault) {
      const fix =
        "Correct any package.json that is named here. Otherwise, install cline-crew again with its dependencies.";
      return [
        error("Cline's loader could not search for them", messageOf(fault), fix),
        ...folders.flatMap((folder) => layoutFaults(folder, [])),
      ];
    } finally {
      probe.close();
    }
  },
};

async function examineAll(probe: Probe, folders: string[], context: DoctorContext): Promise<Observation[]> {
  const { paths, env, workspace } = context;
  const { entries, disabled } = await probe.ask((remote) => remote.discover({ workspace }));
  const mayRun = await runnableEntries(probe, context);
  const found: Observation[] = folders.flatMap((folder) => layoutFaults(folder, entries));
  const loaded: PluginEntry[] = [];

  async function examine(path: string): Promise<Observation[]> {
    if (disabled.includes(path)) return [info("found, and turned off in Cline's settings")];
    const imports = await readImports(path);
    if (!mayRun(path))
      return [
        info("found, and only inspected. Cline runs it; the doctor does so after `crew trust`, or by `crew check`"),
        ...inspect(imports),
      ];
    const load = await tryLoading(probe, { entry: path, cwd: workspace, ...usualModel(paths) });
    await probe.release();
    loaded.push({ ...load, path });
    return diagnose(load, imports, loadBudgetMs(env));
  }
  for (const path of entries) found.push(...about(`Plugin ${path}`, await examine(path)));
  const working = loaded.flatMap(({ path, registered }) => (registered ? path : []));
  // Without the guard among them, a slow load costs only the plugin, of which its own finding speaks.
  if (working.some(isOurs)) found.push(...about("Loading all plugins", await loadTimes(working, context)));
  return [...found, ...clashes(loaded), ...(entries.some(isOurs) ? [] : [NOT_INSTALLED])];
}

const isOurs = (entry: string) =>
  readJsonFile<{ name?: string }>(join(entry, "..", "..", "package.json"))?.name === PACKAGE_NAME;

/** The user's own, and those that lie in the project's folder as the user trusted it. A manifest can point anywhere. */
async function runnableEntries(probe: Probe, { paths, workspace }: DoctorContext): Promise<(entry: string) => boolean> {
  const { entries: usersOwn } = await probe.ask((remote) => remote.discover({ workspace: "" }));
  const folder = projectPluginFolder(workspace);
  const trust = new TrustStore(paths.trust);
  // What can no longer be read has changed.
  const isTrusted = attempt(() => trust.coversPlugins(workspace, projectPlugins(workspace)?.digest ?? "")) ?? false;
  return (entry) =>
    usersOwn.includes(entry) || (isTrusted && pathWithin(realpathSync(folder), realpathSync(entry)) !== undefined);
}
