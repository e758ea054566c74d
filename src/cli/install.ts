import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_NAME, PACKAGE_ROOT } from "../cline/files/package.ts";
import { readJsonFile } from "../system/json-file.ts";

const PARTS = ["agents", "bin", "dist", "plugin", "skills", "workflows"];
/** Marks a folder as our copy, and so as safe to replace or remove. */
const MARK = "installedByCrew";

/** Copies the built plugin into one of Cline's plugin folders, replacing an earlier copy. Returns where it went. */
export function install(pluginsFolder: string): string {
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
  return target;
}

/** Returns the folder that it removed, if there was one. */
export function uninstall(pluginsFolder: string): string | undefined {
  const target = ourCopyIn(pluginsFolder);
  if (!existsSync(target)) return undefined;
  rmSync(target, { recursive: true });
  return target;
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
