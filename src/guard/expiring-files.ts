import { readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../system/attempt.ts";
import { readJsonFile, writeJsonFile } from "../system/json-file.ts";

/** Small notes that processes pass each other as files in one folder. Each lapses after `lifeMs`. */
export class ExpiringFiles<T> {
  readonly #folder: string;
  readonly #lifeMs: number;
  #isSwept = false;

  constructor(folder: string, lifeMs: number) {
    this.#folder = folder;
    this.#lifeMs = lifeMs;
  }

  put(key: string, value: T): void {
    if (!this.#isSwept) this.#sweep();
    writeJsonFile(this.#file(key), value);
  }

  get(key: string): T | undefined {
    return this.#read(this.#file(key));
  }

  /** Of two processes that take the same file, one gets it. */
  take(key: string): T | undefined {
    if (this.get(key) === undefined) return undefined;
    const mine = join(this.#folder, `.${process.pid}-${Math.random()}`);
    try {
      renameSync(this.#file(key), mine);
      return this.#read(mine);
    } catch {
      return undefined;
    } finally {
      rmSync(mine, { force: true });
    }
  }

  /** Only drafts have a dot in their names. */
  all(): T[] {
    return this.#names().flatMap((name) => (name.includes(".") ? [] : (this.#read(join(this.#folder, name)) ?? [])));
  }

  #read(file: string): T | undefined {
    return attempt(() => this.#isFresh(file)) ? readJsonFile<T>(file) : undefined;
  }

  #isFresh(file: string): boolean {
    return Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < this.#lifeMs;
  }

  #sweep(): void {
    this.#isSwept = true;
    for (const file of this.#names().map((name) => join(this.#folder, name)))
      if (!this.#isFresh(file)) rmSync(file, { force: true });
  }

  #names(): string[] {
    return attempt(() => readdirSync(this.#folder)) ?? [];
  }

  #file(key: string): string {
    return join(this.#folder, `_${key.slice(-200).replace(/[^\w-]/g, "_")}`);
  }
}
