import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { isBusy } from "../system/errors.ts";
import { lockFile } from "../system/file-lock.ts";

/**
 * Proof that a host of runs is alive: an exclusive lock on an empty SQLite file. The lock goes with a killed process
 * and with a terminated worker, which a pid cannot show, and it outlasts a sleeping laptop, which a heartbeat cannot.
 */
export class HostLock {
  readonly id = randomUUID();
  readonly #folder: string;
  readonly #sqlite: DatabaseSync;

  constructor(folder: string) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#sqlite = lockFile(join(folder, this.id));
  }

  release(): void {
    this.#sqlite.close();
    removeLock(this.#folder, this.id);
  }
}

export function isHostAlive(folder: string, id: string): boolean {
  const file = join(folder, id);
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

export function removeLock(folder: string, id: string): void {
  rmSync(join(folder, id), { force: true });
}
