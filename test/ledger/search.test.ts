import { statSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { PROGRESS } from "../../bench/staged-runs.ts";
import { RunControl } from "../../src/app/run-control.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { Database } from "../../src/ledger/database.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { FOUND_AT_MOST } from "../../src/ledger/search.ts";
import { folderWith } from "../support/folder.ts";

/** A few old runs of note, under more later ones than one look gives. */
function history() {
  const { at } = folderWith({ "w/a": "" });
  const [paths, workspace] = [resolvePaths({ HOME: at("home") }), at("w")];
  const ledger = new Ledger(paths);
  function add(name, { progress, status = "completed", ...fields } = {}) {
    const run = { id: `crew_${name}`, conversation: name, parentId: null, workspace, label: name, ...fields };
    ledger.runs.add({ ...run, progress: PROGRESS }, { cwd: workspace }, ledger.hostId);
    ledger.runs.update(run.id, { ...PROGRESS, ...progress }, status);
  }
  ledger.transaction(() => {
    add("ancient", { label: "First Try" });
    add("inside", { workspace: at("w/sub"), status: "running" });
    add("beside", { workspace: at("w-other"), status: "running" });
    add("unmerged", { progress: { worktree: { path: at("gone"), state: "unmerged" } } });
    for (let index = 0; index < FOUND_AT_MOST + 50; index++) add(`later${index}`, { label: "filler" });
  });
  const runs = new RunControl({ paths, workspace, cwd: workspace, env: {} }, { workspace });
  onTestFinished(() => runs.close().then(() => ledger.close()));
  return { runs, ledger, paths, workspace };
}

test("old runs are found by label, id and state, and no look-up reads the whole history", async () => {
  const { runs, ledger, paths, workspace } = history();
  const queries = vi.spyOn(Database.prototype, "all");
  onTestFinished(() => queries.mockRestore());
  expect(["first try", "anci"].map((name) => runs.find(name).id)).toEqual(["crew_ancient", "crew_ancient"]);
  expect(() => runs.find("filler")).toThrow(/There are several.*and at least \d+ older/s);
  expect(runs.findWork().id).toBe("crew_unmerged");
  expect(runs.recent(Date.now() + 1000).map(({ id }) => id)).toEqual(["crew_inside", "crew_unmerged"]);
  expect(ledger.history.conversations(3, workspace)).toMatchObject([{ id: "inside" }, {}, {}]);
  expect(runs.stopAll().map(({ id }) => id)).toEqual(["crew_inside"]);
  await expect(runs.undo(undefined, true)).rejects.toThrow("No run here has been undone.");
  expect(ledger.search.changing(5, workspace)).toMatchObject({ runs: [{ id: "crew_unmerged" }], hasMore: false });

  const db = new DatabaseSync(paths.ledger);
  onTestFinished(() => db.close());
  const scansOf = (sql) =>
    db
      .prepare(`EXPLAIN QUERY PLAN ${sql}`)
      .all()
      .filter(({ detail }) => /^SCAN runs\b(?!.*runs_by_host)/.test(detail));
  expect(scansOf("SELECT * FROM runs WHERE tokens > 1")).toHaveLength(1);
  expect([...new Set(queries.mock.calls.map(([sql]) => sql))].filter((sql) => scansOf(sql).length > 0)).toEqual([]);
});

test("clean gives the room of removed runs back to the disk, while another process has the ledger open", async () => {
  const { runs, ledger, paths } = history();
  ledger.runs.appendMessages("crew_ancient", ["x".repeat(2_000_000)]);
  await runs.clean(0, false);
  expect(statSync(paths.ledger).size + statSync(`${paths.ledger}-wal`).size).toBeLessThan(300_000);
  expect(ledger.runs.get("crew_inside").status).toBe("running");
});
