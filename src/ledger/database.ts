import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { isBusy, messageOf, resultCode } from "../system/errors.ts";
import { MIGRATIONS } from "./migrations.ts";

const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

/** One connection to the ledger file: cached statements, nestable transactions and errors that name the file. */
export class Database {
  readonly #file: string;
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #inTransaction = false;

  /** `patienceMs` is how long to wait for another process's write. */
  constructor(file: string, patienceMs: number) {
    this.#file = file;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    this.#sqlite = this.#explained(() => new DatabaseSync(file));
    try {
      this.#exec(`PRAGMA busy_timeout = ${patienceMs}`);
      // Nothing is written before the file is known to be ours.
      if (this.#version() < MIGRATIONS.length) this.#migrate(patienceMs);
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
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } catch (error) {
      try {
        this.#sqlite.exec("ROLLBACK");
      } catch {
        // After some faults, such as a full disk, SQLite has already rolled back.
      }
      throw error;
    } finally {
      this.#inTransaction = false;
    }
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

  #migrate(patienceMs: number): void {
    this.#explained(() => {
      // The switch to WAL does not wait for a rival that is creating the same file.
      for (const deadline = Date.now() + patienceMs; ; ) {
        try {
          return this.#sqlite.exec("PRAGMA journal_mode = WAL");
        } catch (error) {
          if (!isBusy(error) || Date.now() > deadline) throw error;
        }
      }
    });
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
      return work();
    } catch (error) {
      if ([SQLITE_CORRUPT, SQLITE_NOTADB].includes(resultCode(error))) throw this.#damaged(messageOf(error));
      throw new Error(`The ledger ${this.#file} cannot be used: ${messageOf(error)}.`, { cause: error });
    }
  }

  #damaged(cause: string): Error {
    return new Error(
      `The ledger ${this.#file} is damaged: ${cause}. It was left as it is; move it away to start anew.`,
    );
  }
}
