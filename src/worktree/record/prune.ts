import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { dropOpenSpans, openFolder } from "./open-spans.ts";
import type { RecordStore } from "./record-store.ts";
import { spansFolder, spansOf } from "./spans.ts";

const filesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

function sizeOf(folder: string): number {
  const stats = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => statSync(join(folder, name)));
  return stats.reduce((sum, it) => sum + (it.isFile() ? it.size : 0), 0);
}

/**
 * Forgets these runs, deletes the content that no other needs, and returns the bytes freed. While a call is being
 * recorded, the content stays for a later time.
 */
export async function pruneRecord(store: RecordStore, removed: string[]): Promise<number> {
  for (const runId of removed) rmSync(join(spansFolder(store), `${runId}.json`), { force: true });
  dropOpenSpans(store, removed);
  const isUndoing = filesIn(store.folder).some((file) => file.endsWith(".undo.json"));
  if (!existsSync(store.folder) || filesIn(openFolder(store)).length > 0 || isUndoing) return 0;
  const size = sizeOf(store.folder);
  const runIds = filesIn(spansFolder(store)).map((file) => basename(file, ".json"));
  const pack = await store.keep(runIds.flatMap((id) => spansOf(store, id)).flatMap(({ steps }) => steps));
  const objects = join(store.folder, "objects");
  const stale = [
    // They name content that is about to go.
    ...filesIn(store.folder).flatMap((file) => (file.endsWith(".index") ? join(store.folder, file) : [])),
    ...filesIn(objects).flatMap((file) => (file.length === 2 ? join(objects, file) : [])),
    ...filesIn(join(objects, "pack")).flatMap((file) =>
      pack && file.includes(pack) ? [] : join(objects, "pack", file),
    ),
  ];
  for (const path of stale) rmSync(path, { recursive: true, force: true });
  return Math.max(0, size - sizeOf(store.folder));
}
