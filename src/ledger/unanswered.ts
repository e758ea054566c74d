import { createHash } from "node:crypto";
import type { Database } from "./database.ts";
import { isActive, type Request } from "./run.ts";
import type { Runs } from "./runs.ts";

/**
 * The requests that nobody has answered. They outlast a change of host, so that a run which asks the same again gives
 * it the id that the user already has, and they are not told twice.
 */
export class Unanswered {
  readonly #db: Database;
  readonly #runs: Runs;

  constructor(db: Database, runs: Runs) {
    this.#db = db;
    this.#runs = runs;
  }

  /** Returns the request as it is to be shown. Call it in a transaction. */
  add(runId: string, request: Request): Request {
    // Two gates may have the same text, and a gate's id is stored with its job.
    const subject = JSON.stringify([request.kind, request.text, request.gate && request.id]);
    const digest = createHash("sha256").update(subject).digest("hex");
    const sql = "SELECT id FROM unanswered WHERE run_id = ? AND digest = ?";
    const [earlier] = this.#db.all<{ id: string }>(sql, runId, digest);
    if (earlier) return { ...request, id: earlier.id };
    const top = this.#runs.lineage(runId).findLast(({ status }) => isActive(status))?.id ?? runId;
    this.#db.run("INSERT INTO unanswered VALUES (?, ?, ?, ?, 0)", runId, digest, request.id, top);
    return request;
  }

  has(id: string): boolean {
    return this.#db.all("SELECT 1 FROM unanswered WHERE id = ?", id).length > 0;
  }

  isTold(runId: string, id: string): boolean {
    return this.#db.all("SELECT 1 FROM unanswered WHERE run_id = ? AND id = ? AND is_told", runId, id).length > 0;
  }

  setTold(runId: string, id: string): void {
    this.#db.run("UPDATE unanswered SET is_told = 1 WHERE run_id = ? AND id = ?", runId, id);
  }

  /** Call it as soon as there is an answer. A kill may lose that, and the user must then be told anew. */
  remove(runId: string, id: string): void {
    this.#db.run("DELETE FROM unanswered WHERE run_id = ? AND id = ?", runId, id);
  }

  /** For a run that has ended, and that no active run will take up again. */
  removeUnder(topId: string): void {
    this.#db.run("DELETE FROM unanswered WHERE top_id = ?", topId);
  }
}
