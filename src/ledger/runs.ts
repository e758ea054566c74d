import { join, sep } from "node:path";
import type { Message } from "../context/messages.ts";
import type { Database } from "./database.ts";
import { isActive, type Progress, type Run, type Status, type Usage } from "./run.ts";
import type { RunSpec } from "./spec.ts";

interface Row extends Omit<Run, "usage" | "progress"> {
  tokens: number;
  cost: number;
  unpriced: number;
  progress: string;
}

export interface RunEvent extends Pick<Run, "label" | "workspace"> {
  id: number;
  runId: string;
  /** A status, a verdict or a deed. */
  type: string;
  detail: string;
}

const COLUMNS = `id, conversation, parent_id AS parentId, workspace, label, status, created_at AS createdAt,
  updated_at AS updatedAt, tokens, cost, unpriced, progress`;

const IN_WORKSPACE = "instr(workspace || ?, ?) = 1";

/** Until a run is claimed, its host is this and the id of the process that admitted it, whose death interrupts it. */
export const UNCLAIMED = "unclaimed-";

/** The runs, with their events and transcripts. A run has a host exactly while it is active. */
export class Runs {
  /** Hears of each wait and each end that this process has written, with the run as it then stood. */
  onStatus?: (run: Run) => void;
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(run: Omit<Run, "status" | "usage" | "createdAt" | "updatedAt">, spec: RunSpec, host: string): void {
    const { id, conversation, parentId, workspace, label, progress } = run;
    this.#db.run(
      `INSERT INTO runs (id, conversation, parent_id, workspace, label, status, host, created_at, updated_at, progress, spec)
       VALUES (?, ?, ?, ?, ?, 'queued', ?, ?, ?, ?, ?)`,
      ...[id, conversation, parentId, workspace, label, host, Date.now(), Date.now()],
      ...[JSON.stringify(progress), JSON.stringify(spec)],
    );
    this.log(id, "queued");
  }

  /** Makes a finished run active again, under a new host and perhaps a new conversation. */
  reopen(id: string, conversation: string, progress: Progress, host: string): void {
    this.#db.run("UPDATE runs SET conversation = ?, host = ?, auto_resume = 0 WHERE id = ?", conversation, host, id);
    this.update(id, progress, "queued");
  }

  /** Takes up an admitted run. Of several hosts that try, one gets it. */
  claim(id: string, hostId: string): boolean {
    const sql = "UPDATE runs SET host = ? WHERE id = ? AND instr(host, ?) = 1 RETURNING id";
    return this.#db.all(sql, hostId, id, UNCLAIMED).length > 0;
  }

  update(id: string, progress: Progress, status?: Status): void {
    this.#db.run(
      "UPDATE runs SET progress = ?, updated_at = ?, status = coalesce(?, status), host = iif(?, NULL, host) WHERE id = ?",
      ...[JSON.stringify(progress), Date.now(), status ?? null, Number(status !== undefined && !isActive(status)), id],
    );
    if (!status) return;
    this.log(id, status, progress.reason ?? progress.request?.text);
    const run = this.onStatus && status !== "queued" && status !== "running" ? this.find(id) : undefined;
    if (run) this.#db.whenCommitted(() => this.onStatus?.(run));
  }

  addUsage(id: string, { tokens, cost, unpriced }: Usage): void {
    const sql = "UPDATE runs SET tokens = tokens + ?, cost = cost + ?, unpriced = max(unpriced, ?) WHERE id = ?";
    this.#db.run(sql, tokens, cost, Number(unpriced), id);
  }

  /** Cheaper than the whole row, which every request would otherwise read for each of its payers. */
  spent(id: string): Pick<Usage, "tokens" | "cost"> {
    return this.#db.all<Usage>("SELECT tokens, cost FROM runs WHERE id = ?", id)[0] ?? this.get(id).usage;
  }

  find(id: string): Run | undefined {
    return this.#where("id = ?", id)[0];
  }

  get(id: string): Run {
    const run = this.find(id);
    if (!run) throw new Error(`The run ${id} is no longer in the ledger.`);
    return run;
  }

  /** The run, then its parent, and so on up. */
  lineage(id: string | null | undefined): Run[] {
    const run = id ? this.find(id) : undefined;
    return run ? [run, ...this.lineage(run.parentId)] : [];
  }

  inConversation(conversation: string): Run[] {
    return this.#where("conversation = ?", conversation);
  }

  /** With those of sessions that were opened in one of its folders. It reads the whole history; `RunSearch` does not. */
  inWorkspace(workspace?: string): Run[] {
    return this.#where(IN_WORKSPACE, sep, workspace ? join(workspace, sep) : "");
  }

  /** The rows that a search has picked. */
  atRows(rows: readonly number[]): Run[] {
    return this.#where("rowid IN (SELECT value FROM json_each(?))", JSON.stringify(rows));
  }

  /** `most` bounds a start so short that much of the history has it. */
  withIdStarting(start: string, most: number): Run[] {
    const picked = "SELECT rowid FROM runs WHERE id >= ? AND id < ? LIMIT ?";
    return this.#where(`rowid IN (${picked})`, start, `${start}\u{10ffff}`, most);
  }

  childrenOf(id: string): Run[] {
    return this.#where("parent_id = ?", id);
  }

  hostedBy(host: string): Run[] {
    return this.#where("host = ?", host);
  }

  active(): Run[] {
    return this.#where("host IS NOT NULL");
  }

  hostOf(id: string): string | undefined {
    return this.#db.all<{ host: string | null }>("SELECT host FROM runs WHERE id = ?", id)[0]?.host ?? undefined;
  }

  /** A host's id ends with its pid. A run that no host has claimed has none. */
  pidOf(id: string): number | undefined {
    const host = this.hostOf(id);
    return host?.startsWith(UNCLAIMED) ? undefined : Number(host?.split(".").at(-1)) || undefined;
  }

  hosts(): string[] {
    return this.#db
      .all<{ host: string }>("SELECT DISTINCT host FROM runs WHERE host IS NOT NULL")
      .map((row) => row.host);
  }

  /** Says whether the host's active runs should carry on by themselves if it dies. */
  setAutoResume(host: string, on: boolean): void {
    this.#db.run("UPDATE runs SET auto_resume = ? WHERE host = ?", Number(on), host);
  }

  cancelAutoResume(conversation: string, id: string | null = null): void {
    this.#db.run("UPDATE runs SET auto_resume = 0 WHERE conversation = ? AND id = coalesce(?, id)", conversation, id);
  }

  toAutoResume(conversation: string): Run[] {
    return this.#where("conversation = ? AND auto_resume AND status = 'interrupted'", conversation);
  }

  spec(id: string): RunSpec {
    return JSON.parse(this.#db.all<{ spec: string }>("SELECT spec FROM runs WHERE id = ?", id)[0]?.spec ?? "null");
  }

  setWorkspace(id: string, workspace: string): void {
    this.#db.run("UPDATE runs SET workspace = ? WHERE id = ?", workspace, id);
  }

  setSpec(id: string, spec: RunSpec): void {
    this.#db.run("UPDATE runs SET spec = ? WHERE id = ?", JSON.stringify(spec), id);
  }

  log(id: string, type: string, detail = "", at = Date.now()): void {
    this.#db.run("INSERT INTO events (run_id, at, type, detail) VALUES (?, ?, ?, ?)", id, at, type, detail);
  }

  /** The events after the one numbered `id`: all of them, or those of one run and its children. */
  eventsAfter(id: number, runId: string | null = null): RunEvent[] {
    // CROSS makes SQLite start from the new events, and not from the runs.
    return this.#db.all(
      `SELECT events.id, run_id AS runId, label, workspace, type, detail FROM events CROSS JOIN runs ON runs.id = run_id
       WHERE events.id > ? AND type <> 'alive' AND coalesce(?, run_id) IN (run_id, parent_id) ORDER BY events.id`,
      ...[id, runId],
    );
  }

  lastEventId(): number {
    return this.#db.all<{ id: number | null }>("SELECT max(id) AS id FROM events")[0]?.id ?? 0;
  }

  appendMessages(id: string, messages: readonly Message[]): void {
    this.#db.transaction(() => {
      for (const message of messages) {
        this.#db.run("INSERT INTO messages (run_id, body) VALUES (?, ?)", id, JSON.stringify(message));
      }
    });
  }

  /** Makes `messages` all that follows the first `kept`. Rows that are there already stay, for those who follow the run. */
  replaceMessagesFrom(id: string, kept: number, messages: readonly Message[]): void {
    this.#db.transaction(() => {
      const sql = "SELECT id, body FROM messages WHERE run_id = ? ORDER BY id LIMIT -1 OFFSET ?";
      const rows = this.#db.all<{ id: number; body: string }>(sql, id, kept);
      const differing = rows.findIndex(({ body }, at) => body !== JSON.stringify(messages[at]));
      const first = rows[differing];
      if (first) this.#db.run("DELETE FROM messages WHERE run_id = ? AND id >= ?", id, first.id);
      this.appendMessages(id, messages.slice(first ? differing : rows.length));
    });
  }

  transcript(id: string, skip = 0): Message[] {
    const sql = "SELECT body FROM messages WHERE run_id = ? ORDER BY id LIMIT -1 OFFSET ?";
    const rows = this.#db.all<{ body: string }>(sql, id, skip);
    return rows.map((row) => JSON.parse(row.body));
  }

  #where(condition: string, ...values: (string | number)[]): Run[] {
    // The plus keeps SQLite from reading every row in order to save itself the sorting.
    return this.#db
      .all<Row>(`SELECT ${COLUMNS} FROM runs WHERE ${condition} ORDER BY +rowid`, ...values)
      .map(({ tokens, cost, unpriced, progress, ...run }) => ({
        ...run,
        usage: { tokens, cost, unpriced: unpriced === 1 },
        progress: JSON.parse(progress),
      }));
  }
}
