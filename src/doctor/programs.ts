import { accessSync, constants } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { isFile } from "../cline/files/plugin-files.ts";
import type { Environment } from "../system/environment.ts";

export function isAllowed(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

export const isRunnable = (path: string) => isFile(path) && isAllowed(path, constants.X_OK);

/** Where a shell in `cwd` would find `name`. */
export function findProgram(name: string, env: Environment, cwd: string): string | undefined {
  const endings = process.platform === "win32" ? ["", ...(env.PATHEXT ?? ".EXE;.CMD").split(";")] : [""];
  const places = /[/\\]/.test(name)
    ? [resolve(cwd, name)]
    : (env.PATH ?? "")
        .split(delimiter)
        .filter(Boolean)
        .map((folder) => join(folder, name));
  return places.flatMap((place) => endings.map((ending) => place + ending)).find(isRunnable);
}
