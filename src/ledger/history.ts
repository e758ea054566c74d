import { join, sep } from "node:path";
import type { Database } from "./database.ts";
import type { Run, Status } from "./run.ts";
import type { RunSearch } from "./search.ts";

export interface ConversationDigest {
  id: string;
  workspace: string;
  /** The label of its first run. */
  label: string;
  runs: number;
  active: number;
  startedAt: number;
}

export interface StatusChange {
  runId: string;
  status: Status;
  at: number;
}

export interface TimedEvent {
  at: number;
  type: string;
  detail: string;
}

export interface Ending extends Pick<Run, "conversation" | "label" | "status"> {
  /** A run that is continued ends again, under another number. */
  eventId: number;
  runId: string;
  reason: string;
}

/** An interruption may be noticed days later, so it is dated by the run's last sign of life. */
const STATUS_CHANGES = `SELECT run_id AS runId, type AS status,
    iif(type = 'interrupted', (SELECT max(at) FROM events b WHERE b.run_id = e.run_id AND b.id < e.id), at) AS at
  FROM runs JOIN events e ON run_id = runs.id
  WHERE type IN ('queued', 'running', 'waiting', 'completed', 'failed', 'stopped', 'limit_reached', 'interrupted')`;

/** What happened when, for the page that draws it. */
export class History {
  readonly #db: Database;
  readonly #search: RunSearch;

  constructor(db: Database, search: RunSearch) {
    this.#search = search;
    this.#db = db;
  }

  /** Changes with every write by any process, and reads no table. Only one connection's values can be compared. */
  revision(): string {
    const sql = "SELECT data_version || '.' || total_changes() AS revision FROM pragma_data_version";
    return this.#db.all<{ revision: string }>(sql)[0]?.revision ?? "";
  }

  /** The active ones, then the latest. Active ones go by their start, so that two of them do not keep swapping. */
  conversations(limit: number, workspace?: string): ConversationDigest[] {
    return this.#db.all(
      `SELECT conversation AS id, workspace, label, runs, active, created_at AS startedAt FROM (
         SELECT min(rowid) AS first, count(*) AS runs, count(host) AS active, max(updated_at) AS updated
         FROM runs WHERE conversation IN (SELECT value FROM json_each(?)) AND instr(workspace || ?, ?) = 1
         GROUP BY conversation
       ) JOIN runs ON runs.rowid = first
       ORDER BY active > 0 DESC, iif(active > 0, first, updated) DESC, first DESC LIMIT ?`,
      ...[
        JSON.stringify(this.#search.conversations(limit, workspace)),
        sep,
        workspace ? join(workspace, sep) : "",
        limit,
      ],
    );
  }

  /** The ends of top-level runs since `time`. */
  endingsSince(time: number, workspace?: string): Ending[] {
    return this.#db.all(
      `SELECT e.id AS eventId, run_id AS runId, conversation, label, type AS status, detail AS reason
       FROM runs CROSS JOIN events e ON run_id = runs.id
       WHERE runs.rowid IN (SELECT value FROM json_each(?)) AND at >= ?
         AND type IN ('completed', 'failed', 'stopped', 'limit_reached', 'interrupted') ORDER BY e.id`,
      ...[JSON.stringify(this.#search.topLevelRowsSince(time, workspace)), time],
    );
  }

  statusChanges(conversation: string): StatusChange[] {
    return this.#db.all(`${STATUS_CHANGES} AND conversation = ? ORDER BY e.id`, conversation);
  }

  statusChangesOf(runId: string): StatusChange[] {
    return this.#db.all(`${STATUS_CHANGES} AND runs.id = ? ORDER BY e.id`, runId);
  }

  /** The last that the user sent to the run. */
  lastMessage(runId: string): string | undefined {
    const sql = "SELECT detail FROM events WHERE run_id = ? AND type = 'message' ORDER BY id DESC LIMIT 1";
    return this.#db.all<{ detail: string }>(sql, runId)[0]?.detail;
  }

  /** What a transcript does not show: checks, the user's verdicts, and what became of the worktree. */
  deeds(runId: string): TimedEvent[] {
    return this.#db.all(
      `SELECT at, type, detail FROM events
       WHERE run_id = ? AND type IN ('check', 'approve', 'deny', 'rebased', 'merged', 'discarded', 'undone', 'redone',
         'notify', 'run', 'step', 'restarted', 'fault', 'pilot', 'attempts', 'worker') ORDER BY id`,
      runId,
    );
  }
}
