import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { attempt } from "./attempt.ts";

/** Nothing where the file is absent or damaged, as Cline takes it too. */
export function readJsonFile<T = unknown>(path: string): T | undefined {
  return attempt(() => JSON.parse(readFileSync(path, "utf8"))) ?? undefined;
}

/** For the user's eyes only, and never seen half written. */
export function writeJsonFile(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, JSON.stringify(value), { mode: 0o600, fsync: false });
}
