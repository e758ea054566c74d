import { mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { isBusy, isFull, messageOf, resultCode, UnwritableError } from "../system/errors.ts";
import { describeHolder } from "../system/process-state.ts";
import { MIGRATIONS } from "./migrations.ts";

const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;
/** SQLite waits this long at a time for another process's write. */
const SLICE_MS = 250;

/**
 * How to wait for another process's write: for so many milliseconds, or without end. The function is called when a wait
 * becomes noticeable, and what it returns hears how the wait goes on.
 */
export type Patience = number | ((holder: () => string) => { stillWaiting(ms: number): void; done(): void });

/** One connection to the ledger file: cached statements, nestable transactions and errors that name the file. */
export class Database {
  readonly #file: string;
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  readonly #patience: Patience;
  #inTransaction = false;
  #afterCommit: (() => void)[] = [];
  /** Each hears of a write that was refused for a cause that may pass. */
  readonly onUnwritable = new Set<(error: UnwritableError) => void>();

  constructor(file: string, patience: Patience) {
    this.#file = file;
    this.#patience = patience;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    this.#sqlite = this.#explained(() => new DatabaseSync(file));
    try {
      this.#exec(`PRAGMA busy_timeout = ${SLICE_MS}`);
      // Nothing is written before the file is known to be ours.
      if (this.#version() < MIGRATIONS.length) this.#migrate();
      // Only a checkpoint waits for the disk, and every child waits for it, so they are made rarer.
      this.#exec("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000; PRAGMA foreign_keys = ON");
    } catch (error) {
      this.#sqlite.close();
      throw error;
    }
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#explained(() => this.#prepared(sql).all(...values) as Row[]);
  }

  run(sql: string, ...values: SQLInputValue[]): number {
    return this.#explained(() => Number(this.#prepared(sql).run(...values).changes));
  }

  transaction<T>(work: () => T): T {
    if (this.#inTransaction) return work();
    this.run("BEGIN IMMEDIATE");
    this.#inTransaction = true;
    let result: T;
    try {
      result = work();
      this.run("COMMIT");
    } catch (error) {
      this.#afterCommit = [];
      try {
        this.#sqlite.exec("ROLLBACK");
      } catch {
        // After some faults, such as a full disk, SQLite has already rolled back.
      }
      throw error;
    } finally {
      this.#inTransaction = false;
    }
    for (const action of this.#afterCommit.splice(0)) action();
    return result;
  }

  /** Calls `action` once what has been written so far is committed, and never where that is rolled back. */
  whenCommitted(action: () => void): void {
    if (this.#inTransaction) this.#afterCommit.push(action);
    else action();
  }

  /** Gives the room of deleted rows back to the disk. Returns how many bytes that was. */
  shrink(): number {
    const size = (file: string) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    const before = size(this.#file);
    if (this.all("SELECT 1 FROM pragma_freelist_count WHERE freelist_count > 0").length === 0) return 0;
    // The first checkpoint frees the log's room, which the copy may need.
    for (const sql of ["PRAGMA wal_checkpoint(TRUNCATE)", "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"]) this.#exec(sql);
    return Math.max(0, before - size(this.#file));
  }

  close(): void {
    this.#sqlite.close();
  }

  #version(): number {
    const [{ version, tables } = { version: 0, tables: 0 }] = this.all<{ version: number; tables: number }>(
      "SELECT user_version AS version, (SELECT count(*) FROM sqlite_master) AS tables FROM pragma_user_version",
    );
    if (version > MIGRATIONS.length) {
      const formats = `format ${version}; this version reads up to ${MIGRATIONS.length}`;
      throw new Error(`The ledger ${this.#file} is from a newer cline-crew (${formats}). Upgrade cline-crew.`);
    }
    if (version === 0 && tables > 0) throw this.#damaged("it is some other database");
    return version;
  }

  #migrate(): void {
    this.#exec("PRAGMA journal_mode = WAL");
    this.transaction(() => {
      for (const migration of MIGRATIONS.slice(this.#version())) this.#exec(migration);
      this.#exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }

  #exec(sql: string): void {
    this.#explained(() => this.#sqlite.exec(sql));
  }

  #prepared(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #explained<T>(work: () => T): T {
    try {
      return this.#patiently(work);
    } catch (error) {
      if ([SQLITE_CORRUPT, SQLITE_NOTADB].includes(resultCode(error))) throw this.#damaged(messageOf(error));
      if (isBusy(error)) throw this.#unwritable(`is held by ${this.#holder()}.`);
      if (isFull(error)) throw this.#unwritable(`cannot be written: its disk is full or failing. Free some space.`);
      throw new Error(`The ledger ${this.#file} cannot be used: ${messageOf(error)}.`, { cause: error });
    }
  }

  /** A statement that met another's lock has done nothing, so it can be tried again. */
  #patiently<T>(work: () => T): T {
    const patience = this.#patience;
    let wait: ReturnType<Exclude<Patience, number>> | undefined;
    try {
      for (const start = performance.now(); ; ) {
        try {
          return work();
        } catch (error) {
          const waited = performance.now() - start;
          if (!isBusy(error) || (typeof patience === "number" && waited >= patience)) throw error;
          if (typeof patience === "number") continue;
          wait ??= patience(() => this.#holder());
          wait.stillWaiting(waited);
        }
      }
    } finally {
      wait?.done();
    }
  }

  #holder(): string {
    return describeHolder(`${this.#file}-shm`);
  }

  #unwritable(cause: string): Error {
    const error = new UnwritableError(`The ledger ${this.#file} ${cause}`);
    for (const listener of this.onUnwritable) listener(error);
    return error;
  }

  #damaged(cause: string): Error {
    return new Error(
      `The ledger ${this.#file} is damaged: ${cause}. It was left as it is; move it away to start anew.`,
    );
  }
}
