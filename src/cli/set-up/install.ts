import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_NAME, PACKAGE_ROOT } from "../../cline/files/package.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { readJsonFile } from "../../system/json-file.ts";
import { say } from "../terminal.ts";
import { currentWorkspace } from "../workspace.ts";

const PARTS = ["agents", "bin", "dist", "plugin", "skills", "workflows"];
/** Marks a folder as our copy, and so as safe to replace or remove. */
const MARK = "installedByCrew";

const pluginsFolderOf = (paths: Paths, project?: boolean) =>
  project ? join(currentWorkspace(), ".cline", "plugins") : paths.plugins;

/** Copies the built plugin into one of Cline's plugin folders, replacing an earlier copy. */
export function installCommand(paths: Paths, project?: boolean): void {
  const pluginsFolder = pluginsFolderOf(paths, project);
  const target = ourCopyIn(pluginsFolder);
  const { name, version, type, license, cline } = readPackage(PACKAGE_ROOT);
  mkdirSync(pluginsFolder, { recursive: true });
  // Cline skips dot folders, so it never sees half a copy.
  const staging = mkdtempSync(join(pluginsFolder, `.${PACKAGE_NAME}-`));
  try {
    const fresh = join(staging, "new");
    // The file hook may be writing its compiled code just now.
    const filter = (path: string) => !/\.cache(\.\d+)?$/.test(path);
    for (const part of PARTS) cpSync(join(PACKAGE_ROOT, part), join(fresh, part), { recursive: true, filter });
    writeFileSync(
      join(fresh, "package.json"),
      JSON.stringify({ name, version, type, license, cline, [MARK]: true }, null, 2),
    );
    if (existsSync(target)) renameSync(target, join(staging, "old"));
    renameSync(fresh, target);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  say(`Installed in ${target}. New Cline sessions have the crew.`);
}

export function uninstallCommand(paths: Paths, project?: boolean): void {
  const folder = pluginsFolderOf(paths, project);
  const target = ourCopyIn(folder);
  if (existsSync(target)) {
    rmSync(target, { recursive: true });
    say(`Removed ${target}.`);
  } else say(`Nothing to remove in ${folder}.${project ? "" : " For a copy in this workspace, add --project."}`);
}

export function readPackage(folder: string): Record<string, unknown> {
  return (readJsonFile(join(folder, "package.json")) ?? {}) as Record<string, unknown>;
}

function ourCopyIn(pluginsFolder: string): string {
  const target = join(pluginsFolder, PACKAGE_NAME);
  if (existsSync(target) && !readPackage(target)[MARK]) {
    throw new Error(`${target} was not put there by crew install, so it was left alone. Move it away first.`);
  }
  return target;
}
