import { mkdirSync, statSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "../system/attempt.ts";
import { isBusy } from "../system/errors.ts";
import { lockFile } from "../system/file-lock.ts";
import { lockWaiter, WaitGivenUp } from "../system/lock-waits.ts";
import { describeHolder } from "../system/process-state.ts";

const RETRY_MS = 15;
/** The holder touches the file this often, and those who wait look at it. */
const BEAT_MS = 500;
/** After so many looks without a touch, the holder counts as suspended. */
const SILENT_BEATS = 5;

const queues = new Map<string, Promise<unknown>>();

/**
 * Runs `work` alone among all who name `file`, in any process. The lock is SQLite's, so it goes with a killed process
 * or a terminated worker. The holder may delete the file as its last act.
 */
export function locked<T>(file: string, work: () => Promise<T>): Promise<T> {
  const { promise: givenUp, reject } = Promise.withResolvers<never>();
  let hasGivenUp = false;
  const endWatch = watchHolder(file, (error) => {
    hasGivenUp = true;
    reject(error);
  });
  const result = (queues.get(file) ?? Promise.resolve()).then(async () => {
    let lock: DatabaseSync | undefined;
    try {
      while (!lock) {
        if (hasGivenUp) return givenUp;
        lock = tryLock(file);
        if (!lock) await sleep(RETRY_MS);
      }
    } finally {
      endWatch();
    }
    const touch = () => attempt(() => utimesSync(file, new Date(), new Date()));
    touch();
    const beats = setInterval(touch, BEAT_MS).unref();
    try {
      return await work();
    } finally {
      clearInterval(beats);
      lock.close();
    }
  });
  const leave = () => queues.get(file) === last && queues.delete(file);
  const last: Promise<unknown> = result.then(leave, leave);
  queues.set(file, last);
  // One that gives up does not wait for those ahead of it in the queue.
  return Promise.race([result, givenUp]);
}

/** Tells the waiter of a holder that has gone silent, and lets it give up. Returns what ends the watch. */
function watchHolder(file: string, giveUp: (error: Error) => void): () => void {
  const waiter = lockWaiter.getStore();
  if (!waiter) return () => {};
  let [touched, silent] = [0, 0];
  const look = () => {
    const { mtimeMs } = statSync(file);
    silent = mtimeMs === touched ? silent + 1 : 0;
    touched = mtimeMs;
    // A run takes several locks on its way out, and each need not sit out the whole silence anew.
    const isSilent = silent >= SILENT_BEATS || (silent > 0 && Date.now() - mtimeMs > SILENT_BEATS * BEAT_MS);
    if (!isSilent) return;
    const holder = `The checkout is held by ${describeHolder(file)}.`;
    if (waiter.givesUp()) giveUp(new WaitGivenUp(holder));
    else if (silent === SILENT_BEATS) waiter.tell(`${holder} Waiting for it.`);
  };
  const looks = setInterval(attempt, BEAT_MS, look).unref();
  return () => clearInterval(looks);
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
