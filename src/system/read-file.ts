import { readFileSync, type Stats, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** A file's text: UTF-8, or what its byte order mark says. A byte that does not fit spoils only itself. */
export function decodeFile(path: string, maxBytes: number, stats: Stats = statSync(path)): string {
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > maxBytes) throw new Error(`it has ${stats.size} bytes, and the limit is ${maxBytes}`);
  return legacyHookDecode(readFileSync(path));
}

/** The same with plain line ends, and without NULs, which would hide a key. */
export function readTextFile(path: string, maxBytes: number, stats?: Stats): string {
  return decodeFile(path, maxBytes, stats).replaceAll("\0", "").replace(/\r\n?/g, "\n");
}

/** Links are followed. What cannot be reached is no folder. */
export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}
