import type { Database } from "./database.ts";

export interface Totals {
  children: number;
  tokens: number;
  cost: number;
}

/** Running totals per conversation, so that checking its budget costs the same at any size. */
export class Conversations {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  totals(id: string): Totals {
    const [row] = this.#db.all<Totals>("SELECT children, tokens, cost FROM conversations WHERE id = ?", id);
    return row ?? { children: 0, tokens: 0, cost: 0 };
  }

  charge(id: string, { children = 0, tokens = 0, cost = 0 }: Partial<Totals>): void {
    this.#db.run(
      `INSERT INTO conversations (id, children, tokens, cost) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
       SET children = children + excluded.children, tokens = tokens + excluded.tokens, cost = cost + excluded.cost`,
      ...[id, children, tokens, cost],
    );
  }

  /** Whether the user had to approve this conversation's latest launch. */
  approvesByHand(id: string): boolean {
    return this.#db.all("SELECT 1 FROM conversations WHERE id = ? AND approves_by_hand", id).length > 0;
  }

  setApprovesByHand(id: string, byHand: boolean): void {
    this.charge(id, {});
    this.#db.run("UPDATE conversations SET approves_by_hand = ? WHERE id = ?", Number(byHand), id);
  }

  /** The conversations with no active run and none changed since `time`, and how many runs each has. */
  quietSince(time: number): { id: string; runs: number }[] {
    return this.#db.all(
      `SELECT conversation AS id, count(*) AS runs FROM runs
       GROUP BY conversation HAVING count(host) = 0 AND max(updated_at) <= ?`,
      time,
    );
  }

  remove(id: string): void {
    this.#db.run("DELETE FROM runs WHERE conversation = ?", id);
    this.#db.run("DELETE FROM conversations WHERE id = ?", id);
  }
}
