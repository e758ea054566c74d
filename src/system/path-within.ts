import { isAbsolute, relative } from "node:path";

/** `path` as seen from `folder`, which is `""` for the folder itself. Nothing where it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  const inside = relative(folder, path);
  return /^\.\.([/\\]|$)/.test(inside) || isAbsolute(inside) ? undefined : inside;
}
