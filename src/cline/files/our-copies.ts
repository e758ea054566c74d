import { globSync } from "node:fs";
import { join } from "node:path";
import { readJsonFile } from "../../system/json-file.ts";
import { PACKAGE_NAME } from "./package.ts";
import type { Paths } from "./paths.ts";
import { projectPluginFolder, userPluginFolders } from "./plugin-files.ts";

/** Where `crew install` and `cline plugin install` leave the package, within a plugins folder. */
const LAYOUTS = [
  PACKAGE_NAME,
  "_installed/*/*/package",
  "_installed/*/*/*/package",
  `_installed/*/*/package/node_modules/${PACKAGE_NAME}`,
];

/** Whether Cline will load our plugin in this folder. It looks at the files, because the SDK takes seconds to load. */
export function isPluginInstalled(paths: Paths, workspace: string): boolean {
  const { disabledPlugins = [] } = (readJsonFile(paths.globalSettings) ?? {}) as { disabledPlugins?: string[] };
  return [...userPluginFolders(paths), projectPluginFolder(workspace)]
    .flatMap((cwd) => globSync(LAYOUTS, { cwd }).map((copy) => join(cwd, copy)))
    .filter((copy) => readJsonFile<{ name?: string }>(join(copy, "package.json"))?.name === PACKAGE_NAME)
    .some((copy) => !disabledPlugins.includes(join(copy, "plugin", "crew.ts")));
}
