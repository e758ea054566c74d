import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** Bun's names for the files inside a binary, on Unix and on Windows. */
const INSIDE_BINARY = /^(.*[\\/](?:\$bunfs|~BUN)[\\/].*?plugin-runtime)[\\/](.+)$/;

/** The launches of one reply come together, and share one copy. */
let copying: Promise<void> | undefined;

/**
 * The SDK at `url`, where another process can import it. Cline's CLI keeps it inside its binary, so from there it is
 * copied to `copies`, once for each build of Cline. `mayPrune` says whether the copies of other builds are unused.
 */
export async function portableSdk(url: string, copies: string, mayPrune: () => boolean): Promise<string> {
  const [, runtime, entry] = INSIDE_BINARY.exec(url.startsWith("file:") ? fileURLToPath(url) : url) ?? [];
  if (!runtime || !entry) return url;
  const { size, mtimeMs } = await stat(process.execPath);
  const name = `${size}-${Math.round(mtimeMs)}`;
  const target = join(copies, name);
  if (!existsSync(target)) {
    copying ??= makeRoom(copies, mayPrune)
      .then(() => copyWhole(runtime, target))
      .finally(() => {
        copying = undefined;
      });
    await copying;
  }
  return pathToFileURL(join(target, entry)).href;
}

async function makeRoom(copies: string, mayPrune: () => boolean): Promise<void> {
  await mkdir(copies, { recursive: true, mode: 0o700 });
  const others = await readdir(copies);
  if (mayPrune()) for (const other of others) await rm(join(copies, other), { recursive: true, force: true });
}

/** No process ever sees half a copy. Of several that copy at once, the first wins. */
async function copyWhole(source: string, target: string): Promise<void> {
  const draft = await mkdtemp(`${target}.draft-`);
  try {
    await copyFolder(source, draft);
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!existsSync(target)) throw error;
  }
}

/** `cp` cannot read from inside a binary. */
async function copyFolder(source: string, target: string): Promise<void> {
  await mkdir(target, { recursive: true });
  for (const entry of await readdir(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(target, entry.name)];
    await (entry.isDirectory() ? copyFolder(from, to) : writeFile(to, await readFile(from)));
  }
}
