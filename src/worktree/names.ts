import { lstatSync, type Stats } from "node:fs";
import { isMissing } from "../system/errors.ts";

// A "name" is a path in a checkout as git gives it: relative, with slashes, one character per byte.

export const decodeName = (bytes: string) => Buffer.from(bytes, "latin1").toString();

export const encodeName = (text: string) => Buffer.from(text).toString("latin1");

export const onDisk = (root: string, name: string) => Buffer.from(`${encodeName(root)}/${name}`, "latin1");

/** The folders that lead to a name, outermost first. */
export function foldersAbove(name: string): string[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

/** What is at a name, as git sees it: nothing lies beyond a symbolic link. */
export function statOf(root: string, name: string): Stats | undefined {
  try {
    const stats = lstatSync(onDisk(root, name), { throwIfNoEntry: false });
    return stats && foldersAbove(name).every((above) => lstatSync(onDisk(root, above)).isDirectory())
      ? stats
      : undefined;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export const isFileOrLink = (stats: Stats | undefined) => !!stats && (stats.isFile() || stats.isSymbolicLink());
