import { sep } from "node:path";
import type { Database } from "./database.ts";

export interface Claim {
  path: string;
  runId: string;
}

/** The files that active runs have changed, by absolute path. */
export class Claims {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(runId: string, paths: readonly string[]): void {
    this.#db.transaction(() => {
      for (const path of paths) this.#db.run("INSERT OR IGNORE INTO claims (path, run_id) VALUES (?, ?)", path, runId);
    });
  }

  on(path: string): Claim[] {
    return this.#db.all("SELECT path, run_id AS runId FROM claims WHERE path = ?", path);
  }

  below(folder: string): Claim[] {
    const afterSeparator = String.fromCharCode(sep.charCodeAt(0) + 1);
    const sql = "SELECT path, run_id AS runId FROM claims WHERE path > ? AND path < ?";
    return this.#db.all(sql, folder + sep, folder + afterSeparator);
  }

  release(runId: string): void {
    this.#db.run("DELETE FROM claims WHERE run_id = ?", runId);
  }
}
