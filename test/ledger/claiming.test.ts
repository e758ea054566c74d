import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Ledger } from "../../src/ledger/ledger.ts";
import { UNCLAIMED } from "../../src/ledger/runs.ts";

test("one host claims an admitted run, and an unclaimed one is interrupted once its admitter is gone", () => {
  const folder = mkdtempSync(join(tmpdir(), "crew-claiming-"));
  const [admitter, host] = [1, 2].map(() => new Ledger({ ledger: join(folder, "db"), hosts: join(folder, "hosts") }));
  onTestFinished(() => {
    host.close();
    rmSync(folder, { recursive: true });
  });
  for (const id of ["taken", "left"]) {
    const run = { id, conversation: "c", parentId: null, workspace: "w", label: id, progress: {} };
    admitter.runs.add(run, {}, UNCLAIMED + admitter.hostId);
  }
  expect([host, admitter].map(({ runs, hostId }) => runs.claim("taken", hostId))).toEqual([true, false]);
  host.recover();
  expect(host.runs.active()).toHaveLength(2);

  admitter.close();
  host.recover();
  expect(["taken", "left"].map((id) => host.runs.get(id).status)).toEqual(["queued", "interrupted"]);
  expect(host.runs.claim("left", host.hostId)).toBe(false);
});
