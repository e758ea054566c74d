import { join } from "node:path";
import { readJsonFile, writeJsonFile } from "../../system/json-file.ts";
import { isSame } from "../trees.ts";
import type { Capture } from "./capture.ts";
import type { FileStep, RecordStore } from "./record-store.ts";

/** What one call or one merge of a run changed in one checkout. */
export interface Span {
  runId: string;
  /** The `key` of the checkout. */
  checkout: string;
  from: number;
  to: number;
  steps: FileStep[];
  /** Files that it changed, or may have, whose content was not kept. */
  unrecorded: string[];
  undoneAt?: number;
}

export const spansFolder = (store: RecordStore) => join(store.folder, "runs");

const fileOf = (store: RecordStore, runId: string) => join(spansFolder(store), `${runId}.json`);

export const spansOf = (store: RecordStore, runId: string) => (readJsonFile(fileOf(store, runId)) ?? []) as Span[];

export function updateSpans(store: RecordStore, runId: string, update: (spans: Span[]) => Span[]): void {
  writeJsonFile(fileOf(store, runId), update(spansOf(store, runId)));
}

export function difference(before: Capture, after: Capture): Pick<Span, "steps" | "unrecorded"> {
  const large = new Set([...before.large.keys(), ...after.large.keys()]);
  const steps = [...new Set([...before.files.keys(), ...after.files.keys()])]
    .filter((name) => !large.has(name) && !isSame(before.files.get(name), after.files.get(name)))
    .map((name) => ({ name, before: before.files.get(name), after: after.files.get(name) }));
  return { steps, unrecorded: [...large].filter((name) => before.large.get(name) !== after.large.get(name)) };
}
