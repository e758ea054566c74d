import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { readJsonFile } from "../../system/json-file.ts";
import type { Paths } from "./paths.ts";

export const ENTRY_ENDING = /\.[jt]s$/;

/** The folders in which Cline looks for the user's own plugins. */
export const userPluginFolders = ({ plugins, home }: Paths) => [plugins, join(home, "Documents", "Cline", "Plugins")];
export const projectPluginFolder = (workspace: string) => join(workspace, ".cline", "plugins");

export const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

/** What stands under `cline.plugins[].paths` in a folder's package.json, right or wrong. */
export function declaredPaths(folder: string): unknown[] {
  const plugins = readJsonFile<{ cline?: { plugins?: unknown } }>(join(folder, "package.json"))?.cline?.plugins;
  return Array.isArray(plugins) ? plugins.flatMap((plugin) => plugin?.paths ?? []) : [];
}

/** Those of them that Cline loads. With none, it takes every .js and .ts file of the folder for a plugin. */
export function declaredEntries(folder: string): string[] {
  return declaredPaths(folder)
    .flatMap((path) => (typeof path === "string" ? resolve(folder, path) : []))
    .filter((path) => ENTRY_ENDING.test(path) && isFile(path));
}
