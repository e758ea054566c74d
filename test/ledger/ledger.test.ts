import { execFile } from "node:child_process";
import { existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { decide } from "../../src/crew/host/orders.ts";
import { clean } from "../../src/crew/worktrees/clean.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { MIGRATIONS } from "../../src/ledger/migrations.ts";
import { folderWith } from "../support/folder.ts";
import { ROOT } from "../support/world.ts";

const MODULE = JSON.stringify(join(ROOT, "src/ledger/ledger.ts"));
const progress = { model: {}, text: "", notes: [], filesChanged: [], iterations: 0, elapsedMs: 0 };
const run = (id, conversation = "c") => ({ id, conversation, parentId: null, workspace: "w", label: id, progress });

function setUp(files) {
  const { at } = folderWith(files);
  return { at, paths: { ledger: at("ledger.db"), hosts: at("hosts") } };
}

test.each([
  ["newer", "CREATE TABLE future (x); PRAGMA user_version = 99", /newer cline-crew \(format 99/],
  ["foreign", "CREATE TABLE theirs (x)", /some other database/],
])("a %s database is refused and left as it was", (_, sql, message) => {
  const { paths } = setUp();
  const db = new DatabaseSync(paths.ledger);
  db.exec(sql);
  db.close();
  const before = readFileSync(paths.ledger);
  expect(() => new Ledger(paths)).toThrow(message);
  expect(readFileSync(paths.ledger)).toEqual(before);
});

test("damage past the header is named when it is met", () => {
  const { paths } = setUp();
  new Ledger(paths).close();
  const damaged = readFileSync(paths.ledger).fill(0xab, 4096);
  writeFileSync(paths.ledger, damaged);
  expect(() => new Ledger(paths).recover()).toThrow(/ledger\.db is damaged/);
  expect(readFileSync(paths.ledger)).toEqual(damaged);
});

test("processes that create and write it at once lose nothing", async () => {
  const { paths } = setUp();
  const writer = `import { Ledger } from ${MODULE}; const ledger = new Ledger(${JSON.stringify(paths)});
    for (let i = 0; i < 200; i++) ledger.transaction(() => ledger.conversations.charge("c", { tokens: 1 }));`;
  await Promise.all(
    [1, 2, 3, 4].map(() => promisify(execFile)(process.execPath, ["--input-type=module", "-e", writer])),
  );
  expect(new Ledger(paths).conversations.totals("c").tokens).toBe(800);
});

test("a run is interrupted when its worker is terminated, as after a time-out, though its process lives", async () => {
  const { paths } = setUp();
  const host = `import(${MODULE}).then(({ Ledger }) => {
    globalThis.ledger = new Ledger(${JSON.stringify(paths)});
    ledger.runs.add(${JSON.stringify(run("r"))}, {}, ledger.hostId);
    ledger.notices.owe("r", "c", true);
    require("node:worker_threads").parentPort.on("message", () => {}).postMessage("hosting");
  })`;
  const worker = new Worker(host, { eval: true });
  await new Promise((resolve) => worker.once("message", resolve));
  const ledger = new Ledger(paths);
  ledger.recover();
  expect(ledger.runs.get("r").status).toBe("queued");
  await worker.terminate();
  ledger.recover();
  ledger.recover();
  expect(ledger.notices.ready("c")).toMatchObject([{ run: { id: "r", status: "interrupted" } }]);
});

test("an approval goes only to the one call that was named, once", () => {
  const ledger = new Ledger(setUp().paths);
  for (const id of ["a", "b"]) {
    ledger.runs.add(run(id), {}, ledger.hostId);
    ledger.runs.update(
      id,
      { ...progress, request: { kind: "approval", id: `req-${id}`, text: "rm\x1b[2K" } },
      "waiting",
    );
  }
  const approve = (target) => decide(ledger, "approve", target, () => true);
  expect(() => approve()).toThrow(/Several.*req-a.*req-b/s);
  expect(() => approve("req-old")).toThrow(/No call is waiting as "req-old"/);
  expect(approve("req-a")).toBe("Approved req-a  a (a): rm\\u001b[2K");
  expect(() => approve("req-a")).toThrow(/No call is waiting/);
  expect(ledger.orders.pending("b")).toEqual([]);
});

test("clean takes whole old conversations, and spares the active and the recent", async () => {
  const { at, paths } = setUp({ "h/old/n.md": "", "h/busy/n.md": "", "h/noted/n.md": "", "h/runless/n.md": "" });
  const ledger = new Ledger(paths);
  for (const [id, conversation] of [
    ["1", "old"],
    ["2", "busy"],
    ["3", "busy"],
    ["4", "noted"],
  ]) {
    ledger.runs.add(run(id, conversation), {}, ledger.hostId);
    ledger.runs.appendMessages(id, ["message"]);
    if (id !== "3") ledger.finish(id, "completed", progress);
  }
  const soon = Date.now() + 60_000;
  utimesSync(at("h/noted/n.md"), new Date(), new Date(soon + 1000));
  const cleaned = (time, dryRun) =>
    clean(ledger, { handoffRoot: at("h"), worktrees: at("w"), env: {}, idleMs: Date.now() - time, dryRun });
  expect(await cleaned(Date.now() - 60_000, false)).toMatchObject({ runs: 0, handoffs: 0, kept: [] });
  expect(await cleaned(soon, true)).toMatchObject({ runs: 1, handoffs: 2, kept: [] });
  expect(await cleaned(soon, false)).toMatchObject({ runs: 1, handoffs: 2, kept: [] });
  expect(ledger.runs.inWorkspace("w").map(({ id }) => id)).toEqual(["2", "3", "4"]);
  expect(ledger.runs.transcript("1")).toEqual([]);
  expect(["old", "runless", "busy", "noted"].map((id) => existsSync(at(`h/${id}`)))).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test("a ledger of the first format opens whole, and gains the later tables", () => {
  const { paths } = setUp();
  const db = new DatabaseSync(paths.ledger);
  db.exec(`${MIGRATIONS[0]}; PRAGMA user_version = 1`);
  db.prepare(
    `INSERT INTO runs (id, conversation, workspace, label, status, created_at, updated_at, progress, spec)
     VALUES ('old', 'c', 'w', 'old', 'completed', 1, 1, ?, '{}')`,
  ).run(JSON.stringify({ ...progress, text: "Kept." }));
  db.close();
  const ledger = new Ledger(paths);
  expect(ledger.runs.get("old").progress.text).toBe("Kept.");
  ledger.claims.add("old", ["/w/file"]);
  expect(ledger.claims.below("/w")).toEqual([{ path: "/w/file", runId: "old" }]);
});
