import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { HOOK_EVENTS } from "../settings/hook-events.ts";
import { ADOPTED, type Launcher, MARK, posixScript, powerShellScript } from "./hook-scripts.ts";

/** The events that both hosts know. */
const INSTALLED = HOOK_EVENTS.filter((event) => !["TaskError", "Notification", "SessionShutdown"].includes(event));

export interface HookInstall extends Launcher {
  folder: string;
  /** Only one kind is written, because the CLI would run both. */
  isWindows: boolean;
  adopt: boolean;
}

const isThere = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
const isOurs = (path: string) => lstatSync(path).isFile() && readFileSync(path, "latin1").slice(0, 200).includes(MARK);

/** Writes all the hook files, or none. Returns the names of the hooks that it adopted. */
export function installHookFiles({ folder, isWindows, adopt, ...launcher }: HookInstall): string[] {
  const files = INSTALLED.map((event) => ({ event, name: isWindows ? `${event}.ps1` : event }));
  const foreign = files
    .map(({ name }) => name)
    .filter((name) => isThere(join(folder, name)) && !isOurs(join(folder, name)));
  if (foreign.length > 0 && !adopt)
    throw new Error(
      `${folder} already has ${foreign.join(", ")}, which crew did not write. Nothing was changed. With --adopt, they keep running behind crew's.`,
    );
  for (const name of foreign) {
    if (isThere(join(folder, adoptedName(name))))
      throw new Error(
        `${join(folder, name)} cannot be adopted, because ${adoptedName(name)} holds an earlier one. Nothing was changed. Move one of them away.`,
      );
  }

  mkdirSync(folder, { recursive: true });
  for (const { event, name } of files) {
    const file = join(folder, name);
    if (foreign.includes(name)) renameSync(file, join(folder, adoptedName(name)));
    writeFileAtomic.sync(file, (isWindows ? powerShellScript : posixScript)(event, launcher), { mode: 0o755 });
  }
  return foreign;
}

/** It stays in the same folder, so that it still finds the files beside it. Neither host runs a file of this name. */
const adoptedName = (name: string) => ADOPTED + name;

/** Removes our files and puts adopted hooks back. `stranded` are those whose place another file has taken. */
export function uninstallHookFiles(folder: string): { removed: string[]; restored: string[]; stranded: string[] } {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const removed = names.filter(
    (name) => INSTALLED.some((event) => name === event || name === `${event}.ps1`) && isOurs(join(folder, name)),
  );
  for (const name of removed) rmSync(join(folder, name));
  const adopted = names.filter((name) => name.startsWith(ADOPTED)).map((name) => name.slice(ADOPTED.length));
  const restored = adopted.filter((name) => !isThere(join(folder, name)));
  for (const name of restored) renameSync(join(folder, adoptedName(name)), join(folder, name));
  if (removed.length > 0 && readdirSync(folder).length === 0 && !lstatSync(folder).isSymbolicLink()) rmdirSync(folder);
  return { removed, restored, stranded: adopted.filter((name) => !restored.includes(name)).map(adoptedName) };
}
