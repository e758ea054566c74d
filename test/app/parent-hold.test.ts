import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ParentHold } from "../../src/app/parent-hold.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { Ledger } from "../../src/ledger/ledger.ts";

function oneShot() {
  const home = mkdtempSync(join(tmpdir(), "crew-hold-"));
  const paths = resolvePaths({ HOME: home, CLINE_DATA_DIR: join(home, "data") });
  const ledger = new Ledger(paths);
  onTestFinished(() => {
    ledger.close();
    rmSync(home, { recursive: true });
  });
  mkdirSync(join(paths.sessions, "c"), { recursive: true });
  writeFileSync(join(paths.sessions, "c", "c.json"), JSON.stringify({ interactive: false }));
  function start(id, spec) {
    const run = { id, conversation: "c", parentId: null, workspace: "w", label: id, progress: {} };
    ledger.runs.add(run, spec, ledger.hostId);
    ledger.notices.owe(id, "c", true);
  }
  return { ledger, start, hold: new ParentHold("c", paths) };
}

test("a one-shot is neither held for a detached run nor told to wait for it", () => {
  const { start, hold } = oneShot();
  start("free", { detached: true });
  expect(hold.reminder()).toBeUndefined();
  start("tied", {});
  expect(hold.reminder()).toMatch(/1 subagent.*the sessionIds of those that are not detached/);
});

test("a one-shot may end at a gate that it has heard of, once no other step is at work", () => {
  const { ledger, start, hold } = oneShot();
  start("w", {});
  ledger.workflows.saveJob("w", { step: "agree", round: 0, position: 0, state: "started", gate: { id: "g" } });
  const request = { kind: "approval", id: "g", text: "Go?", gate: { step: "agree" } };
  const isHeld = (activity) => {
    ledger.runs.update("w", { request, activity }, "waiting");
    hold.waits();
    return hold.reminder() !== undefined;
  };
  ledger.notices.raise(ledger.runs.get("w"), "approval");
  expect(isHeld("agree")).toBe(true);
  ledger.notices.hand(ledger.notices.ready("c"), "receipt");
  expect([isHeld("agree, build"), isHeld("agree")]).toEqual([true, false]);
});
