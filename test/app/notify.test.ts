import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { PROGRESS, stageRun } from "../../bench/staged-runs.ts";
import { Notifier } from "../../src/app/notify/notifier.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { decide } from "../../src/crew/host/orders.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { snapshotOf, TrustStore } from "../../src/settings/trust.ts";
import { folderWith } from "../support/folder.ts";

function setUp(projectSettings = "") {
  const { at } = folderWith({
    "home/.cline/data/settings/crew.yaml": "notify: cat >> ../user",
    "w/.cline/crew.yaml": projectSettings,
  });
  const [paths, workspace] = [resolvePaths({ HOME: at("home") }), at("w")];
  const ledger = new Ledger(paths);
  onTestFinished(() => ledger.close());
  const faults = [];
  const log = (fault) => faults.push(fault);
  const notifier = Notifier.of(ledger, { paths, workspace, cwd: workspace, env: { PATH: process.env.PATH }, log });
  const add = (label, parentId) => stageRun(ledger, { workspace, conversation: "c", label, parentId });
  const wait = (runId, kind, id, text = `Well, ${id}?`) =>
    ledger.runs.update(runId, { ...PROGRESS, request: ledger.unanswered.add(runId, { kind, id, text }) }, "waiting");
  async function told(name = "user") {
    await notifier.idle();
    return existsSync(at(name)) ? readFileSync(at(name), "utf8").trim().split("\n").map(JSON.parse) : [];
  }
  return { at, paths, ledger, notifier, add, wait, told, faults };
}

test("only what is committed and meant for the user is told, once, and a label stays text", async () => {
  const { ledger, notifier, add, wait, told } = setUp();
  const top = add("$(touch x) \"'");
  const step = add("step", top);
  wait(step, "approval", "a");
  wait(step, "question", "to-its-parent");
  ledger.finish(step, "completed", PROGRESS);
  await told();
  wait(top, "question", "to-the-user");
  notifier.hasParentModel = true;
  wait(top, "question", "to-the-model");
  const rolledBack = () => {
    ledger.finish(top, "completed", PROGRESS);
    throw new Error("No.");
  };
  expect(() => ledger.transaction(rolledBack)).toThrow("No.");
  await told();
  ledger.finish(top, "failed", { ...PROGRESS, reason: "It broke.\n".repeat(500) });
  const events = await told();
  expect(events).toMatchObject([
    { event: "waiting", id: step, command: "crew approve a" },
    { event: "waiting", id: top, command: `crew send ${top} "ANSWER"` },
    { event: "ended", status: "failed", label: "$(touch x) \"'", command: `crew send ${top} "Go on."` },
  ]);
  expect(events[2].summary).toHaveLength(500);
});

test("a request that a kill cuts off keeps its id and is told once, unless it was answered or its run ended", async () => {
  const { ledger, add, wait, told } = setUp();
  const top = add("top");
  const step = add("step", top);
  const approve = (id) => decide(ledger, "approve", id, () => true);
  async function askAfterKill(id, text) {
    ledger.finish(step, "interrupted", PROGRESS);
    ledger.runs.reopen(step, "c", PROGRESS, ledger.hostId);
    wait(step, "approval", id, text);
    return (await told()).flatMap(({ request }) => request?.id ?? []);
  }
  expect(await askAfterKill("a", "make")).toEqual(["a"]);
  expect(await askAfterKill("b", "make")).toEqual(["a"]);
  expect(await askAfterKill("c", "make clean")).toEqual(["a", "c"]);
  expect(() => approve("a")).toThrow("a was cut off");
  approve("c");
  expect(await askAfterKill("d", "make clean")).toEqual(["a", "c", "d"]);
  ledger.finish(top, "interrupted", PROGRESS);
  await told();
  expect(await askAfterKill("e", "make")).toEqual(["a", "c", "d", "e"]);
});

test("a project's command runs only once the project is trusted, and cannot silence the user's", async () => {
  const { at, paths, ledger, add, told, faults } = setUp("notify: cat >> ../project");
  const counts = async () => {
    ledger.finish(add("run"), "completed", PROGRESS);
    return [(await told()).length, (await told("project")).length];
  };
  expect(await counts()).toEqual([1, 0]);
  new TrustStore(paths.trust).set(at("w"), snapshotOf(at("w"), []));
  expect(await counts()).toEqual([1, 1]);
  // "ask" is a cautious choice for another key.
  for (const [index, text] of ["notify: ask", "notify: ["].entries()) {
    writeFileSync(at("w/.cline/crew.yaml"), text);
    expect(await counts()).toEqual([2 + index, 1]);
  }
  expect(faults).toEqual([]);
});
