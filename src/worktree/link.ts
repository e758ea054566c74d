import { existsSync } from "node:fs";
import { copyFile, cp, link, lstat, realpath, stat, symlink } from "node:fs/promises";

/**
 * Makes `path` lead to the absolute `target`. A symbolic link needs special rights on Windows, so there a folder gets a
 * junction, and a file a hard link, or a copy where it lies on another drive.
 */
export async function linkTo(target: string, path: string, platform: NodeJS.Platform): Promise<void> {
  if (platform !== "win32") return symlink(target, path);
  if (!existsSync(target)) return;
  if ((await stat(target)).isDirectory()) return symlink(target, path, "junction");
  const file = await realpath(target);
  await link(file, path).catch(() => copyFile(file, path));
}

/** Copies a file or folder. The links in it are kept as they are, or on Windows handed to `onLink`. */
export function copyTree(source: string, copy: string, platform: NodeJS.Platform, onLink: (copy: string) => void) {
  const isCopied = async (from: string, to: string) => {
    const isLink = (await lstat(from)).isSymbolicLink();
    if (isLink) onLink(to);
    return !isLink;
  };
  return cp(source, copy, {
    recursive: true,
    verbatimSymlinks: true,
    ...(platform === "win32" && { filter: isCopied }),
  });
}
