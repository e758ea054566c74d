import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import type { ProjectOptions } from "../app/project.ts";
import {
  cliEventOf,
  documentsFolder,
  editorEventOf,
  type HookFolder,
  hookFolders,
} from "../cline/files/hook-discovery.ts";
import { ADOPTED } from "../file-hook/hook-scripts.ts";
import type { HookEvent } from "../settings/hook-events.ts";
import { isFolder } from "../system/read-file.ts";

const START_BYTES = 8_192;

export interface HookFile {
  path: string;
  name: string;
  folder: HookFolder;
  isLink: boolean;
  /** Its first few kilobytes. Absent where it cannot be read. */
  start?: string;
  /** The event that its name and folder give it in each host. */
  cli?: HookEvent;
  editor?: HookEvent;
}

/** Every file in a folder from which either host takes hooks. */
export function listHookFiles(place: ProjectOptions): HookFile[] {
  return hookFolders(place.paths, place.workspace, documentsFolder(place))
    .filter(({ path }) => isFolder(path))
    .flatMap((folder) =>
      readdirSync(folder.path, { withFileTypes: true })
        .filter((entry) => !entry.isDirectory() && !entry.name.startsWith(".") && !entry.name.startsWith(ADOPTED))
        .map((entry) => ({
          path: join(folder.path, entry.name),
          name: entry.name,
          folder,
          isLink: entry.isSymbolicLink(),
          start: startOf(join(folder.path, entry.name)),
          cli: folder.inCli ? cliEventOf(entry.name) : undefined,
          editor: folder.inEditor ? editorEventOf(entry.name) : undefined,
        })),
    );
}

function startOf(path: string): string | undefined {
  try {
    if (!statSync(path).isFile()) return undefined;
    const [file, bytes] = [openSync(path, "r"), Buffer.alloc(START_BYTES)];
    try {
      return bytes.toString("utf8", 0, readSync(file, bytes));
    } finally {
      closeSync(file);
    }
  } catch {
    return undefined;
  }
}
