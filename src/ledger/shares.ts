import type { Database } from "./database.ts";

/** What one process holds of its conversation's limits: places under `concurrency`, and what its requests may spend. */
export interface Share {
  places: number;
  tokens: number;
  cost: number;
}

/** Lets the processes of one conversation keep to its limits together. */
export class Shares {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  hasOtherHosts(conversation: string, host: string): boolean {
    const sql = "SELECT 1 FROM runs WHERE host IS NOT NULL AND host <> ? AND +conversation = ? LIMIT 1";
    return this.#db.all(sql, host, conversation).length > 0;
  }

  /** The share of a host that was killed lapses when its runs are taken from it. */
  ofOtherHosts(conversation: string, host: string): Share {
    return this.#db.all<Share>(
      `SELECT total(places) AS places, total(tokens) AS tokens, total(cost) AS cost FROM shares
       WHERE conversation = ? AND host <> ? AND EXISTS (SELECT 1 FROM runs WHERE runs.host = shares.host)`,
      ...[conversation, host],
    )[0] as Share;
  }

  /** One host has a `holder` for each project that it works in. */
  set(holder: string, conversation: string, host: string, { places, tokens, cost }: Share): void {
    if (places + tokens + cost === 0) this.#db.run("DELETE FROM shares WHERE holder = ?", holder);
    else
      this.#db.run("REPLACE INTO shares VALUES (?, ?, ?, ?, ?, ?)", holder, conversation, host, places, tokens, cost);
  }
}
