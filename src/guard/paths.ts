import { existsSync, realpathSync } from "node:fs";
import { posix } from "node:path";
import { IS_WINDOWS } from "../system/environment.ts";
import { isFolder as isNativeFolder } from "../system/read-file.ts";

// The engine spells every path with forward slashes, and a Windows drive as `/C:`.

const LONGEST_PATH = 4096;

export const { basename, dirname } = posix;

export function portable(path: string): string {
  if (/^[a-z]:([\\/]|$)/i.test(path)) return `/${path[0]?.toUpperCase()}${path.slice(1).replaceAll("\\", "/")}`;
  if (!IS_WINDOWS) return path;
  // Git Bash calls the same drive /c.
  return path.replaceAll("\\", "/").replace(/^\/([a-z])(?=\/|$)/i, (_, drive) => `/${drive.toUpperCase()}:`);
}

export function native(path: string): string {
  return IS_WINDOWS ? path.replace(/^\/([A-Z]:)\/?/, "$1/") : path;
}

export function absolute(cwd: string, path: string): string {
  return posix.resolve(cwd, portable(path));
}

/** `path` with links followed, as far as it exists. */
export function real(path: string): string {
  if (path.length > LONGEST_PATH) return posix.resolve(path);
  let known = path;
  while (known.length > 1 && !exists(known)) known = dirname(known);
  try {
    return posix.resolve(portable(realpathSync.native(native(known))), `./${path.slice(known.length)}`);
  } catch {
    return posix.resolve(path);
  }
}

export const exists = (path: string): boolean => existsSync(native(path));

export const isFolder = (path: string): boolean => isNativeFolder(native(path));

/** Whether `path` is `folder` or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "/" || (path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/"));
}

export const isBelow = (path: string, folder: string): boolean => path !== folder && isWithin(path, folder);
