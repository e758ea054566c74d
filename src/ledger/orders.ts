import type { Database } from "./database.ts";

export interface Order {
  id: number;
  kind: "message" | "stop" | "approve" | "deny";
  /** The message, the reason for the stop, or the id of the request decided. */
  body: string;
}

/** How any process steers a run: it leaves an order, and the run's host removes it once it has taken effect. */
export class Orders {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  give(runId: string, kind: Order["kind"], body: string): void {
    this.#db.run("INSERT INTO orders (run_id, kind, body) VALUES (?, ?, ?)", runId, kind, body);
  }

  pending(runId: string): Order[] {
    return this.#db.all("SELECT id, kind, body FROM orders WHERE run_id = ? ORDER BY id", runId);
  }

  /** The orders given after the one numbered `id`, oldest first. */
  since(id: number): { id: number; runId: string }[] {
    return this.#db.all("SELECT id, run_id AS runId FROM orders WHERE id > ? ORDER BY id", id);
  }

  remove(orders: readonly Order[]): void {
    for (const { id } of orders) this.#db.run("DELETE FROM orders WHERE id = ?", id);
  }
}
