import { randomUUID } from "node:crypto";
import { rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { readJsonFile, writeJsonFile } from "../../system/json-file.ts";
import { foldersAbove, statOf } from "../names.ts";
import { type Capture, captureAll, captureFiles } from "./capture.ts";
import type { FileStep, RecordStore } from "./record-store.ts";
import { difference, type Span, spansOf, updateSpans } from "./spans.ts";

/** How often the process of an open span shows that it is alive. */
export const HEARTBEAT_MS = 20;
/** How long after its last heartbeat a killed call may still have been at work. */
const DYING_MS = 400;
const SILENT_MS = 30_000;

export interface CallScope {
  /** The files and folders that the call is seen to change. */
  named: string[];
  /** Whether it can change no others. */
  isExact: boolean;
  /** When its run set to work. A file that is older was not made by the run. */
  since: number;
}

/** A call at work. It is on disk, so that any process can close it after a kill. */
interface OpenSpan extends CallScope {
  token: string;
  runId: string;
  from: number;
  /** What others are known to have done meanwhile. */
  foreign: FileStep[];
}

type SavedCapture = { [Part in keyof Capture]: Capture[Part] extends Iterable<infer Item> ? Item[] : never };

export const openFolder = (store: RecordStore) => join(store.folder, "open");
const listOf = (store: RecordStore) => join(store.folder, `${store.key}.open.json`);
const openSpans = (store: RecordStore) => (readJsonFile(listOf(store)) ?? []) as OpenSpan[];
/** It holds the files from before the call, and its time is that of the last heartbeat. */
const fileOf = (store: RecordStore, token: string) => join(openFolder(store), token);
const lastHeartbeat = (store: RecordStore, token: string) =>
  statSync(fileOf(store, token), { throwIfNoEntry: false })?.ctimeMs ?? 0;
const isAtWork = (store: RecordStore, { token }: OpenSpan) => Date.now() - lastHeartbeat(store, token) < SILENT_MS;

function covering(places: string[]): (name: string) => boolean {
  const set = new Set(places);
  return (name) => set.has(name) || foldersAbove(name).some((folder) => set.has(folder));
}

/** Records the files before a call, and returns the token that closes its span. */
export async function openSpan(store: RecordStore, runId: string, scope: CallScope): Promise<string> {
  await store.create();
  const touched = () => spansOf(store, runId).flatMap(({ steps }) => steps.map(({ name }) => name));
  const from = Date.now();
  const { files, large, unseen } = await (scope.isExact
    ? captureFiles(store, scope.named)
    : captureAll(store, touched()));
  const token = randomUUID();
  writeJsonFile(fileOf(store, token), { files: [...files], large: [...large], unseen } satisfies SavedCapture);
  writeJsonFile(listOf(store), [...openSpans(store), { ...scope, token, runId, from, foreign: [] }]);
  return token;
}

export function heartbeat(store: RecordStore, token: string): void {
  try {
    utimesSync(fileOf(store, token), new Date(), new Date());
  } catch {
    // Closing the span reports a record that has gone.
  }
}

/** Returns the names of the files that the call changed. */
export async function closeSpan(store: RecordStore, token: string, wasKilled = false): Promise<string[]> {
  const open = openSpans(store).find((span) => span.token === token);
  const saved = readJsonFile(fileOf(store, token)) as SavedCapture | undefined;
  try {
    if (!open || !saved) return [];
    const before = { files: new Map(saved.files), large: new Map(saved.large), unseen: saved.unseen };
    const span = await changesDuring(store, open, before, wasKilled ? lastHeartbeat(store, token) : undefined);
    if (!open.isExact) await store.keep(span.steps);
    const isNamed = covering(open.named);
    const names = [...span.steps.map(({ name }) => name), ...span.unrecorded];
    if (names.length > 0) updateSpans(store, open.runId, (spans) => [...spans, span]);
    if (!wasKilled)
      tellOpenSpans(
        store,
        span.steps.filter(({ name }) => isNamed(name)),
      );
    return names;
  } finally {
    drop(store, token);
  }
}

/** Closes what these runs left open. None of them may have a call at work. */
export async function closeLeftSpans(store: RecordStore, runIds: string[]): Promise<void> {
  for (const { runId, token } of openSpans(store)) if (runIds.includes(runId)) await closeSpan(store, token, true);
}

export function dropOpenSpans(store: RecordStore, runIds: string[]): void {
  for (const { runId, token } of openSpans(store)) if (runIds.includes(runId)) drop(store, token);
}

function drop(store: RecordStore, token: string): void {
  const others = openSpans(store).filter((span) => span.token !== token);
  writeJsonFile(listOf(store), others);
  rmSync(fileOf(store, token), { force: true });
}

/** Keeps these steps from being put down to the commands that are at work meanwhile. */
export function tellOpenSpans(store: RecordStore, steps: FileStep[]): void {
  const spans = openSpans(store);
  const told = spans.filter((span) => !span.isExact && isAtWork(store, span));
  for (const span of told) span.foreign = [...span.foreign, ...steps];
  if (told.length > 0 && steps.length > 0) writeJsonFile(listOf(store), spans);
}

async function changesDuring(store: RecordStore, open: OpenSpan, before: Capture, lastAlive?: number): Promise<Span> {
  const { runId, from, named, isExact, since, foreign } = open;
  for (const { name, after } of foreign) {
    if (after) before.files.set(name, after);
    else before.files.delete(name);
  }
  const after = await (isExact ? captureFiles(store, named) : captureAll(store, [], before));
  const rivals = openSpans(store).filter((span) => span.runId !== runId && isAtWork(store, span));
  const [isNamed, isRivals] = [covering(named), covering(rivals.flatMap((span) => span.named))];
  const wasUnseen = covering(before.unseen);
  const isOwn = (name: string) =>
    (isNamed(name) || !isRivals(name)) && (before.files.has(name) || before.large.has(name) || !wasUnseen(name));
  const { steps, unrecorded } = difference(before, after);
  const movedIn = movedInAmong(store, steps, before, since);
  // After a kill, a file's time is all that tells the call's work from the user's. In doubt it is only named.
  const whose = (name: string) => {
    if (!isOwn(name)) return "other";
    if (movedIn.has(name)) return "doubt";
    const late = lastAlive === undefined ? -1 : (statOf(store.root, name)?.ctimeMs ?? 0) - lastAlive;
    if (late < 0 || (late < DYING_MS && isNamed(name))) return "own";
    return late < DYING_MS || isNamed(name) ? "doubt" : "other";
  };
  return {
    runId,
    checkout: store.key,
    from,
    to: lastAlive ?? Date.now(),
    steps: steps.filter(({ name }) => whose(name) === "own"),
    unrecorded: [
      ...unrecorded.filter((name) => whose(name) !== "other"),
      ...steps.flatMap(({ name }) => (whose(name) === "doubt" ? name : [])),
    ],
  };
}

/** The added files that were moved from where no record reaches, such as an ignored file. An undo would delete the only copy. */
function movedInAmong({ root }: RecordStore, steps: FileStep[], { files }: Capture, since: number): Set<string> {
  const older = steps.filter(({ name, before }) => {
    const stats = before ? undefined : statOf(root, name);
    return stats && stats.birthtimeMs > 0 && Math.max(stats.birthtimeMs, stats.mtimeMs) < since;
  });
  const recorded = new Set(older.length > 0 ? [...files.values()].map(({ object }) => object) : []);
  return new Set(older.flatMap(({ name, after }) => (after && !recorded.has(after.object) ? name : [])));
}
