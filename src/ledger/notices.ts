import type { Database } from "./database.ts";
import type { Request, Run } from "./run.ts";

export interface Notice {
  id: number;
  kind: "result" | Request["kind"];
  /** Whether it should be brought to the recipient, rather than wait to be asked for. */
  push: boolean;
  /** The run as it stood, so that a follow-up cannot overwrite a result that nobody has read. */
  run: Run;
}

export interface Debt {
  runId: string;
  push: boolean;
}

/**
 * What runs owe to those who started them. The recipient is a conversation or a parent run.
 *
 * A notice is `owed` from the launch, `ready` when there is something to say, `handed` once it is in a steer or a
 * tool result, and `seen` once a model request carries it. Its receipt is a string that marks it in the recipient's
 * history, which settles after a crash whether it arrived.
 */
export class Notices {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Records that the run's next result is due to `recipient`. */
  owe(runId: string, recipient: string, push: boolean): void {
    const sql = "UPDATE notices SET push = ? WHERE run_id = ? AND +recipient = ? AND state = 'owed'";
    if (this.#db.run(sql, Number(push), runId, recipient) === 0) this.#add(runId, recipient, "result", push);
  }

  settle(run: Run): void {
    this.withdrawRequests(run.id);
    const sql = "UPDATE notices SET state = 'ready', report = ? WHERE run_id = ? AND state = 'owed'";
    this.#db.run(sql, JSON.stringify(run), run.id);
  }

  /** A question goes to whoever awaits the result; an approval goes to where the user is. */
  raise(run: Run, kind: Request["kind"]): void {
    const awaiting = "SELECT recipient FROM notices WHERE run_id = ? AND state = 'owed'";
    const rows =
      kind === "approval" ? [{ recipient: run.conversation }] : this.#db.all<{ recipient: string }>(awaiting, run.id);
    for (const { recipient } of rows) this.#add(run.id, recipient, kind, true, run);
  }

  withdrawRequests(runId: string): void {
    this.#db.run("DELETE FROM notices WHERE run_id = ? AND kind <> 'result'", runId);
  }

  /** Drops unread news that the run was interrupted, which its resuming has made untrue. */
  withdrawInterruption(runId: string, recipient: string): void {
    const stale = "state = 'ready' AND json_extract(report, '$.status') = 'interrupted'";
    this.#db.run(`DELETE FROM notices WHERE run_id = ? AND +recipient = ? AND ${stale}`, runId, recipient);
  }

  /** Offers again what was handed over under `receipt` and never arrived. */
  takeBack(recipient: string, receipt: string): void {
    const sql = "UPDATE notices SET state = 'ready', receipt = NULL WHERE recipient = ? AND receipt = ?";
    this.#db.run(sql, recipient, receipt);
  }

  /** Leaves what is owed to `recipient` to be asked for, so that it wakes nobody. */
  mute(recipient: string, which: "all" | "unless detached" = "all"): void {
    this.#db.run(
      `UPDATE notices SET push = 0 WHERE recipient = ? AND state IN ('owed', 'ready')
       AND (? OR (SELECT json_extract(spec, '$.detached') FROM runs WHERE id = run_id) IS NOT 1)`,
      ...[recipient, Number(which === "all")],
    );
  }

  ready(recipient: string): Notice[] {
    return this.#db
      .all<{ id: number; kind: Notice["kind"]; push: number; report: string }>(
        "SELECT id, kind, push, report FROM notices WHERE recipient = ? AND state = 'ready' ORDER BY id",
        recipient,
      )
      .map(({ id, kind, push, report }) => ({ id, kind, push: push === 1, run: JSON.parse(report) }));
  }

  hasRequest(recipient: string): boolean {
    const sql = "SELECT 1 FROM notices WHERE recipient = ? AND state = 'ready' AND kind <> 'result' LIMIT 1";
    return this.#db.all(sql, recipient).length > 0;
  }

  /** Whether anything to be pushed to `recipient` is ready, and whether any is still to come. */
  toPush(recipient: string): { ready: boolean; owed: boolean } {
    const sql = "SELECT 1 FROM notices WHERE recipient = ? AND state = ? AND push LIMIT 1";
    const exists = (state: string) => this.#db.all(sql, recipient, state).length > 0;
    return { ready: exists("ready"), owed: exists("owed") };
  }

  /** The results that `recipient` has yet to be handed. */
  outstanding(recipient: string): Debt[] {
    return this.#results(recipient, "'owed', 'ready'");
  }

  hasOutstanding(recipient: string): boolean {
    const sql = "SELECT 1 FROM notices WHERE recipient = ? AND state IN ('owed', 'ready') LIMIT 1";
    return this.#db.all(sql, recipient).length > 0;
  }

  /** The results that the recipient's model has yet to see. */
  unseen(recipient: string): Debt[] {
    return this.#results(recipient, "'owed', 'ready', 'handed'");
  }

  hand(notices: readonly Notice[], receipt: string): void {
    for (const { id } of notices)
      this.#db.run("UPDATE notices SET state = 'handed', receipt = ? WHERE id = ?", receipt, id);
  }

  /** Marks as seen what has reached the recipient's model. */
  confirm(recipient: string, isInHistory: (receipt: string) => boolean): void {
    for (const receipt of this.#receipts(recipient, "'handed'").filter(isInHistory)) {
      const sql = "UPDATE notices SET state = 'seen' WHERE recipient = ? AND state = 'handed' AND receipt = ?";
      this.#db.run(sql, recipient, receipt);
    }
  }

  /** For a recipient that starts afresh: forgets what its saved history holds, and offers the rest again. */
  reconcile(recipient: string, isInHistory: (receipt: string) => boolean): void {
    for (const receipt of this.#receipts(recipient, "'handed', 'seen'")) {
      if (!isInHistory(receipt)) this.takeBack(recipient, receipt);
      else this.#db.run("DELETE FROM notices WHERE recipient = ? AND receipt = ?", recipient, receipt);
    }
  }

  #receipts(recipient: string, states: string): string[] {
    const sql = `SELECT DISTINCT receipt FROM notices WHERE recipient = ? AND state IN (${states})`;
    return this.#db.all<{ receipt: string }>(sql, recipient).map((row) => row.receipt);
  }

  #results(recipient: string, states: string): Debt[] {
    return this.#db
      .all<{ runId: string; push: number }>(
        `SELECT run_id AS runId, push FROM notices
         WHERE recipient = ? AND state IN (${states}) AND kind = 'result' ORDER BY id`,
        recipient,
      )
      .map(({ runId, push }) => ({ runId, push: push === 1 }));
  }

  #add(runId: string, recipient: string, kind: Notice["kind"], push: boolean, report?: Run): void {
    this.#db.run(
      "INSERT INTO notices (run_id, recipient, kind, push, state, report) VALUES (?, ?, ?, ?, ?, ?)",
      ...[runId, recipient, kind, Number(push), report ? "ready" : "owed", report ? JSON.stringify(report) : null],
    );
  }
}
