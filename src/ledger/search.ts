import { join, sep } from "node:path";
import type { Database } from "./database.ts";
import type { Run } from "./run.ts";
import type { Runs } from "./runs.ts";

/** How many runs one look at a workspace gives, at most. */
export const FOUND_AT_MOST = 200;

// SQLite uses a partial index only for a query that repeats its condition, so these match those in migrations.ts.
const UNMERGED = `instr(progress, '"state":"unmerged"')`;
const UNSETTLED = `(${UNMERGED} OR instr(progress, '"undone":true') OR instr(progress, 'Left running, until')
  OR (auto_resume AND status = 'interrupted'))`;
const CHANGING = `(instr(progress, '"changes":') OR instr(progress, '"worktree":'))`;

/**
 * Finds runs in a time that does not grow with the history. A `workspace` includes the sessions that were opened in
 * one of its folders, and without one every workspace counts. Lists are oldest first.
 */
export class RunSearch {
  readonly #db: Database;
  readonly #runs: Runs;

  constructor(db: Database, runs: Runs) {
    this.#db = db;
    this.#runs = runs;
  }

  /** Unmerged work counts as active. */
  activeOrChangedSince(time: number, workspace?: string): Run[] {
    return this.#runs.atRows([
      ...this.#rows(workspace, "runs_by_host", "host IS NOT NULL"),
      ...this.#rows(workspace, "runs_unsettled", `${UNSETTLED} AND ${UNMERGED}`),
      ...this.#rows(workspace, "runs_by_update", "updated_at >= ?", time),
    ]);
  }

  /**
   * The runs that a command without an id may be about: the latest, and all that are active, unmerged, undone or about
   * to resume, or that left processes running. With `label`, also the latest of that label.
   */
  notable(workspace?: string, label?: string): Run[] {
    const labelled = `label = ? COLLATE NOCASE AND (parent_id IS NULL) = ? ORDER BY rowid DESC LIMIT ${FOUND_AT_MOST}`;
    return this.#runs.atRows([
      ...this.#rows(workspace, "runs_by_host", "host IS NOT NULL"),
      ...this.#rows(workspace, "runs_unsettled", UNSETTLED),
      ...this.#rows(workspace, "runs_by_update", `1 ORDER BY updated_at DESC LIMIT ${FOUND_AT_MOST}`),
      // Top-level runs are looked up apart, so that a thousand steps of the same name cannot crowd them out.
      ...(label ? [0, 1] : []).flatMap((isTop) => this.#rows(workspace, "runs_by_label", labelled, label ?? "", isTop)),
    ]);
  }

  /** The latest `count` runs that have a record of changes or a worktree, and whether there may be more. */
  changing(count: number, workspace?: string): { runs: Run[]; hasMore: boolean } {
    const rows = this.#rows(workspace, "runs_changing", `${CHANGING} ORDER BY updated_at DESC LIMIT ?`, count);
    const runs = this.#runs.atRows(rows).sort((a, b) => a.updatedAt - b.updatedAt);
    return { runs: runs.slice(-count), hasMore: rows.length >= count };
  }

  /** The row numbers of the top-level runs that have changed since `time`. */
  topLevelRowsSince(time: number, workspace?: string): number[] {
    return this.#rows(workspace, "runs_by_update", "updated_at >= ? AND parent_id IS NULL", time);
  }

  /** The conversations that are active, and at least the latest `count` others. */
  conversations(count: number, workspace?: string): string[] {
    const ids = (index: string, condition: string, ...values: (string | number)[]) =>
      this.#db
        .all<{ id: string }>(`SELECT conversation AS id FROM runs INDEXED BY ${index} WHERE ${condition}`, ...values)
        .map(({ id }) => id);
    const found = this.#workspaces(workspace).flatMap((folder) => {
      const active = ids("runs_by_host", "host IS NOT NULL AND workspace = ?", folder);
      for (let limit = count * 8; ; limit *= 8) {
        const latest = ids("runs_by_update", "workspace = ? ORDER BY updated_at DESC LIMIT ?", folder, limit);
        const all = new Set([...active, ...latest]);
        if (all.size >= count || latest.length < limit) return [...all];
      }
    });
    return [...new Set(found)];
  }

  #rows(workspace: string | undefined, index: string, condition: string, ...values: (string | number)[]): number[] {
    const sql = `SELECT rowid AS row FROM runs INDEXED BY ${index} WHERE workspace = ? AND ${condition}`;
    return this.#workspaces(workspace).flatMap((folder) =>
      this.#db.all<{ row: number }>(sql, folder, ...values).map(({ row }) => row),
    );
  }

  /** It steps through the index from one name to the next. */
  #workspaces(within = ""): string[] {
    const sql = `WITH RECURSIVE names (name) AS (
        SELECT min(workspace) FROM runs WHERE workspace >= ?
        UNION ALL SELECT (SELECT min(workspace) FROM runs WHERE workspace > name) FROM names WHERE instr(name, ?) = 1
      ) SELECT name FROM names WHERE instr(name || ?, ?) = 1`;
    const folder = within && join(within, sep);
    const stem = folder.slice(0, -1);
    return this.#db.all<{ name: string }>(sql, stem, stem, sep, folder).map(({ name }) => name);
  }
}
