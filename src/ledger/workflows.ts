import type { Edit } from "../worktree/combine.ts";
import type { Attempts } from "./attempts.ts";
import type { Database } from "./database.ts";
import type { Forecast, PilotMark } from "./pilot.ts";
import type { Plan } from "./plan.ts";

/** One child's share of a workflow: a step, for one item of its `foreach`, in one round of its loop. */
export interface Job {
  step: string;
  round: number;
  position: number;
  item?: unknown;
  /** `failed` lasts only until the workflow is resumed. */
  state: "pending" | "started" | "done" | "failed";
  childId?: string;
  /** What its merge did to the checkout, and when. It tells the crew's changes from everyone else's. */
  merge?: Edit & { at: number };
  /** The tree of siblings' work that was last brought into its worktree. */
  caughtUpTo?: string;
  /** Kept here, because a later round continues the child and overwrites its reply. A job that could not land has one too. */
  result?: {
    text: string;
    data?: unknown;
    filesChanged: string[];
    exitCode?: number;
    /** Of a job that is `done` without having succeeded. It `failed` under `continueOnError`. */
    status?: "skipped" | "failed";
    /** Present where it sends the work back along its loop: what the worker is told, and what a report says. */
    objection?: { feedback: string; cause: string };
  };
  error?: string;
  gate?: Gate;
  attempts?: Attempts;
  pilot?: PilotMark;
}

/** A question to the user. It outlasts the process that asked it, and so does its answer. */
export interface Gate {
  /** That of its request. */
  id: string;
  text: string;
  sendsBackTo?: string;
  answer?: { verdict: "approve" | "deny"; comment?: string };
}

export interface JobCount extends Pick<Job, "step" | "round" | "state"> {
  count: number;
  status: "skipped" | "failed" | null;
}

/** What is needed to take up a workflow where it was left. */
export class Workflows {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  setPlan(runId: string, plan: Plan): void {
    const sql = "INSERT INTO workflows (run_id, plan) VALUES (?, ?) ON CONFLICT DO UPDATE SET plan = excluded.plan";
    this.#db.run(sql, runId, JSON.stringify(plan));
  }

  plan(runId: string): Plan {
    const [row] = this.#db.all<{ plan: string }>("SELECT plan FROM workflows WHERE run_id = ?", runId);
    if (!row) throw new Error(`${runId} is not a workflow.`);
    return JSON.parse(row.plan);
  }

  /** The ids of a workspace's workflows that have not completed, the one last worked on first. */
  unfinishedIn(workspace: string): string[] {
    const sql = `SELECT id FROM workflows JOIN runs ON id = run_id
      WHERE workspace = ? AND status <> 'completed' ORDER BY updated_at DESC`;
    return this.#db.all<{ id: string }>(sql, workspace).map(({ id }) => id);
  }

  /** The ids of a workspace's workflows, the one last worked on first. */
  allIn(workspace: string): string[] {
    const sql = "SELECT id FROM workflows JOIN runs ON id = run_id WHERE workspace = ? ORDER BY updated_at DESC";
    return this.#db.all<{ id: string }>(sql, workspace).map(({ id }) => id);
  }

  /** Adds to the task of a run that has ended. The work on it is a round that no step has reached. */
  addFollowUp(runId: string, text: string): void {
    const plan = this.plan(runId);
    const { followUps = [] } = plan;
    const round = 1 + Math.max(0, ...[...this.counts(runId), ...followUps].map((it) => it.round));
    this.setPlan(runId, { ...plan, followUps: [...followUps, { text, round }] });
  }

  /** Keeps what the user said during a run, for the steps that begin later. */
  keepMessage(runId: string, text: string): void {
    this.#db.run("INSERT INTO events (run_id, at, type, detail) VALUES (?, ?, 'kept', ?)", runId, Date.now(), text);
  }

  keptMessages(runId: string): string[] {
    const sql = "SELECT detail FROM events WHERE run_id = ? AND type = 'kept' ORDER BY id";
    return this.#db.all<{ detail: string }>(sql, runId).map(({ detail }) => detail);
  }

  saveJob(runId: string, { step, round, position, state, ...detail }: Job): void {
    this.#db.run(
      "INSERT OR REPLACE INTO jobs (run_id, step, round, position, state, detail) VALUES (?, ?, ?, ?, ?, ?)",
      ...[runId, step, round, position, state, JSON.stringify(detail)],
    );
  }

  dropJobs(runId: string, step: string, round: number): void {
    this.#db.run("DELETE FROM jobs WHERE run_id = ? AND step = ? AND round = ?", runId, step, round);
  }

  jobs(runId: string, step: string, round: number, position?: number): Job[] {
    const sql =
      "SELECT position, state, detail FROM jobs WHERE run_id = ? AND step = ? AND round = ? AND position BETWEEN ? AND ? ORDER BY position";
    return this.#db
      .all<Pick<Job, "position" | "state"> & { detail: string }>(
        sql,
        runId,
        step,
        round,
        position ?? 0,
        position ?? Infinity,
      )
      .map(({ detail, ...row }) => ({ step, round, ...row, ...JSON.parse(detail) }));
  }

  /** Those that one subagent has done, in any round. */
  jobsOf(runId: string, childId: string): Job[] {
    const sql = "SELECT step, round, position FROM jobs WHERE run_id = ? AND detail ->> '$.childId' = ?";
    return this.#db
      .all<Job>(sql, runId, childId)
      .flatMap(({ step, round, position }) => this.jobs(runId, step, round, position));
  }

  /** The earliest first. */
  mergesSince(runId: string, time: number): (Edit & { childId: string })[] {
    const sql = `SELECT detail ->> '$.childId' AS childId, detail ->> '$.merge.before' AS "before",
      detail ->> '$.merge.after' AS "after" FROM jobs
      WHERE run_id = ? AND detail ->> '$.merge.at' >= ? AND childId IS NOT NULL ORDER BY detail ->> '$.merge.at'`;
    return this.#db.all(sql, runId, time);
  }

  stepsByChild(runId: string): Map<string, string> {
    const sql = `SELECT detail ->> '$.childId' AS childId, step FROM jobs WHERE run_id = ?
      UNION ALL SELECT atom, step FROM jobs, json_tree(detail, '$.attempts')
      WHERE run_id = ? AND (path = '$.attempts.tries' OR fullkey = '$.attempts.review.childId')`;
    return new Map(
      this.#db.all<{ childId: string; step: string }>(sql, runId, runId).map(({ childId, step }) => [childId, step]),
    );
  }

  /** The number of the try that a subagent began as. */
  tryNumber(runId: string, step: string, childId: string): number | undefined {
    const sql = `SELECT key + 1 AS number FROM jobs, json_each(detail, '$.attempts.tries')
      WHERE run_id = ? AND step = ? AND atom = ?`;
    return this.#db.all<{ number: number }>(sql, runId, step, childId)[0]?.number;
  }

  /** The subagents whose tries have lost. */
  losers(runId: string): Set<string> {
    const sql = `SELECT atom AS id FROM jobs, json_each(detail, '$.attempts.tries')
      WHERE run_id = ? AND detail ->> '$.attempts.ranking' IS NOT NULL AND atom <> detail ->> '$.childId'`;
    return new Set(this.#db.all<{ id: string }>(sql, runId).map(({ id }) => id));
  }

  /** That of the step's latest pilot. */
  forecast(runId: string, step: string): Forecast | undefined {
    const sql = `SELECT detail ->> '$.pilot.forecast' AS forecast FROM jobs
      WHERE run_id = ? AND step = ? AND forecast IS NOT NULL ORDER BY round DESC LIMIT 1`;
    const [row] = this.#db.all<{ forecast: string }>(sql, runId, step);
    return row && JSON.parse(row.forecast);
  }

  /** The jobs that have ranked their tries, or whose pilot is over. */
  jobsWithTables(runId: string): Job[] {
    const sql = `SELECT step, round, position, state, detail FROM jobs WHERE run_id = ?
      AND coalesce(detail ->> '$.attempts.ranking', detail ->> '$.pilot.forecast') IS NOT NULL
      ORDER BY round, step, position`;
    return this.#db
      .all<Job & { detail: string }>(sql, runId)
      .map(({ detail, ...row }) => ({ ...row, ...JSON.parse(detail) }));
  }

  /** The gates that have no answer, whether or not their runs are active. */
  openGates(): { runId: string; job: Job & { gate: Gate } }[] {
    const sql = `SELECT run_id AS runId, step, round, position FROM jobs
      WHERE run_id IN (SELECT id FROM runs WHERE status <> 'completed') AND state = 'started'
      AND detail ->> '$.gate.id' IS NOT NULL AND detail ->> '$.gate.answer' IS NULL
      AND round = (SELECT max(round) FROM jobs AS other WHERE other.run_id = jobs.run_id AND other.step = jobs.step)`;
    return this.#db.all<Job & { runId: string }>(sql).map(({ runId, step, round, position }) => ({
      runId,
      job: this.jobs(runId, step, round, position)[0] as Job & { gate: Gate },
    }));
  }

  counts(runId: string): JobCount[] {
    const sql = `SELECT step, round, state, detail ->> '$.result.status' AS status, count(*) AS count FROM jobs
      WHERE run_id = ? GROUP BY step, round, state, status`;
    return this.#db.all(sql, runId);
  }
}
