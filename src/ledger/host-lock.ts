import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { attempt } from "../system/attempt.ts";
import { isBusy } from "../system/errors.ts";
import { lockFile } from "../system/file-lock.ts";
import { isKnownToLive } from "../system/process-state.ts";

const LOOK_MS = 200;
/** How long a live process gets to take its lock again. */
const RETAKE_MS = 2_000;
const PROBE_EVERY_MS = 20;
const PULSE_MS = 1_000;
/** Ends the name of a file beside the lock, whose time says when the host was last at work. */
export const PULSE = ".pulse";

/**
 * Proof that a host of runs is alive: an exclusive lock on an empty SQLite file. The lock goes with a killed process
 * and with a terminated worker, which a pid cannot show, and it outlasts a sleeping laptop, which a heartbeat cannot.
 *
 * POSIX also drops the lock when any code in the process closes the file, as a tool that reads it does. So whoever
 * finds it free while the process lives touches the file, and the host answers by taking the lock again.
 */
export class HostLock {
  readonly id: string;
  readonly #folder: string;
  readonly #sqlite: DatabaseSync;
  readonly #looks: NodeJS.Timeout;
  #lastPulse = Date.now();

  /** `id` is for taking a dead process's place. */
  constructor(folder: string, id = `${randomUUID()}.${process.pid}`) {
    this.id = id;
    this.#folder = folder;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const file = join(folder, this.id);
    const sqlite = lockFile(file);
    this.#sqlite = sqlite;
    let answered = statSync(file).mtimeMs;
    function answer(): void {
      const touched = statSync(file).mtimeMs;
      if (touched === answered) return;
      // There is nothing to roll back where the last try met a probe.
      attempt(() => sqlite.exec("ROLLBACK"));
      sqlite.exec("BEGIN EXCLUSIVE");
      answered = touched;
    }
    this.#looks = setInterval(attempt, LOOK_MS, answer).unref();
  }

  /** The lock tells that a host has died, and this when. */
  pulse(): void {
    if (Math.abs(Date.now() - this.#lastPulse) < PULSE_MS) return;
    this.#lastPulse = Date.now();
    attempt(() => writeFileSync(join(this.#folder, this.id + PULSE), ""));
  }

  release(): void {
    clearInterval(this.#looks);
    this.#sqlite.close();
    removeLock(this.#folder, this.id);
  }
}

export function isHostAlive(folder: string, id: string): boolean {
  const file = join(folder, id);
  const pid = Number(id.split(".")[1]);
  // Within one process SQLite keeps track of its locks by itself.
  const mayRetake = () => pid > 0 && pid !== process.pid && existsSync(file) && isKnownToLive(pid);
  for (let waited = 0; !isLocked(file); waited += PROBE_EVERY_MS) {
    if (waited >= RETAKE_MS || !mayRetake()) return false;
    if (waited === 0) attempt(() => utimesSync(file, new Date(), new Date()));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PROBE_EVERY_MS);
  }
  return true;
}

function isLocked(file: string): boolean {
  let probe: DatabaseSync | undefined;
  try {
    probe = new DatabaseSync(file, { readOnly: true });
    probe.exec("PRAGMA schema_version");
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    if (!existsSync(file)) return false;
    throw error;
  } finally {
    probe?.close();
  }
}

export function lastPulse(folder: string, id: string): number {
  return Math.floor(statSync(join(folder, id + PULSE), { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

export function removeLock(folder: string, id: string): void {
  rmSync(join(folder, id + PULSE), { force: true });
  rmSync(join(folder, id), { force: true });
}
