import type { Database } from "./database.ts";

export interface Totals {
  children: number;
  tokens: number;
  cost: number;
}

/** What the guard entry, which has the hooks, tells the crew entry about the parent. */
const FLAGS = {
  /** The user had to approve its latest launch. */
  approvesByHand: "approves_by_hand",
  /** It is writing or running tool calls. */
  callingTools: "calling_tools",
};

type Flag = keyof typeof FLAGS;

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

  is(id: string, flag: Flag): boolean {
    return this.#db.all(`SELECT 1 FROM conversations WHERE id = ? AND ${FLAGS[flag]}`, id).length > 0;
  }

  set(id: string, flag: Flag, value: boolean): void {
    if (this.is(id, flag) === value) return;
    this.charge(id, {});
    this.#db.run(`UPDATE conversations SET ${FLAGS[flag]} = ? WHERE id = ?`, Number(value), id);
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
    this.#db.run("DELETE FROM shares WHERE conversation = ?", id);
    this.#db.run("DELETE FROM waits WHERE conversation = ?", id);
    this.#db.run("DELETE FROM conversations WHERE id = ?", id);
  }
}
