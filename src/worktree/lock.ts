import { mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { isBusy } from "../system/errors.ts";
import { lockFile } from "../system/file-lock.ts";

const RETRY_MS = 15;

const queues = new Map<string, Promise<unknown>>();

/**
 * Runs `work` alone among all who name `file`, in any process. The lock is SQLite's, so it goes with a killed process
 * or a terminated worker. The holder may delete the file as its last act.
 */
export function locked<T>(file: string, work: () => Promise<T>): Promise<T> {
  const result = (queues.get(file) ?? Promise.resolve()).then(async () => {
    let lock = tryLock(file);
    for (; !lock; lock = tryLock(file)) await sleep(RETRY_MS);
    try {
      return await work();
    } finally {
      lock.close();
    }
  });
  const leave = () => queues.get(file) === last && queues.delete(file);
  const last: Promise<unknown> = result.then(leave, leave);
  queues.set(file, last);
  return result;
}

function tryLock(file: string): DatabaseSync | undefined {
  const inode = () => statSync(file, { throwIfNoEntry: false })?.ino;
  if (inode() === undefined) {
    mkdirSync(dirname(file), { recursive: true });
    new DatabaseSync(file).close();
  }
  const opened = inode();
  const wasDeleted = () => opened === undefined || inode() !== opened;
  try {
    const lock = lockFile(file);
    if (!wasDeleted()) return lock;
    lock.close();
  } catch (error) {
    if (!isBusy(error) && !wasDeleted()) throw new Error(`The lock ${file} cannot be taken.`, { cause: error });
  }
  return undefined;
}
