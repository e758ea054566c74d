import type { Database } from "./database.ts";

/** A loop of waits on a thousand runs would otherwise store a million ids. */
const NAMED_RUNS = 200;

export interface WaitRecord {
  conversation: string;
  /** A run, or the conversation itself. */
  waiter: string;
  runIds: string[];
  startedAt: number;
  /** `null` while it lasts, and where its process was killed. */
  endedAt: number | null;
}

/** Who stood still for whom. Only the views read it. */
export class Waits {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns what ends the wait. */
  begin(conversation: string, waiter: string, runIds: readonly string[]): () => void {
    const sql = "INSERT INTO waits (conversation, waiter, run_ids, started_at) VALUES (?, ?, ?, ?) RETURNING id";
    const ids = JSON.stringify(runIds.slice(0, NAMED_RUNS));
    const [{ id } = { id: 0 }] = this.#db.all<{ id: number }>(sql, conversation, waiter, ids, Date.now());
    return () => void this.#db.run("UPDATE waits SET ended_at = ? WHERE id = ?", Date.now(), id);
  }

  inConversation(conversation: string): WaitRecord[] {
    const sql = `SELECT conversation, waiter, run_ids AS runIds, started_at AS startedAt, ended_at AS endedAt
      FROM waits WHERE conversation = ? ORDER BY id`;
    return this.#db
      .all<Omit<WaitRecord, "runIds"> & { runIds: string }>(sql, conversation)
      .map((row) => ({ ...row, runIds: JSON.parse(row.runIds) }));
  }
}
