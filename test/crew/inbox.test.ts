import { afterEach, expect, test, vi } from "vitest";
import { ResultInbox } from "../../src/crew/delivery/result-inbox.ts";
import { ResultPusher } from "../../src/crew/delivery/result-pusher.ts";
import { orderAbort } from "../../src/crew/host/orders.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { folderWith } from "../support/folder.ts";

afterEach(() => vi.useRealTimers());

const model = { providerId: "p", modelId: "m" };
const progress = { model, text: "x".repeat(500), notes: [], filesChanged: [], iterations: 0, elapsedMs: 0 };

function setUp(ids, status = "completed") {
  const { at } = folderWith();
  const ledger = new Ledger({ ledger: at("ledger.db"), hosts: at("hosts") });
  for (const id of ids) {
    ledger.runs.add({ id, conversation: "c", parentId: null, workspace: "w", label: id, progress }, {}, ledger.hostId);
    ledger.runs.setAutoResume(ledger.hostId, true);
    ledger.notices.owe(id, "c", true);
    ledger.finish(id, status, progress);
  }
  return { ledger, inbox: new ResultInbox(ledger) };
}

test("results that do not fit come in the next call, and then none is said to be left", () => {
  const ids = Array.from({ length: 32 }, (_, index) => `r${index}`);
  const { inbox } = setUp(ids);
  const [first, second] = ["a", "b"].map((receipt) => inbox.collect("c", ids, receipt, 6700));
  expect([first.leftOut, second.leftOut]).toEqual([32 - first.reports.length, 0]);
  expect(new Set([...first.reports, ...second.reports].map(({ sessionId }) => sessionId)).size).toBe(32);
});

test("a steer that never arrived is sent again, and one that did is not", () => {
  vi.useFakeTimers();
  const { ledger, inbox } = setUp(["r"]);
  const steers = [];
  const courier = new ResultPusher("c", ledger, inbox, (text) => steers.push(text));
  courier.observe(() => false);
  courier.observe(() => false);
  expect(steers).toHaveLength(1);
  vi.advanceTimersByTime(31_000);
  courier.observe(() => false);
  vi.advanceTimersByTime(31_000);
  courier.observe((receipt) => steers[1].includes(receipt));
  expect([steers.length, ledger.notices.unseen("c")]).toEqual([2, []]);
});

test("resuming withdraws only the news of the interruption", () => {
  const { ledger } = setUp(["r"]);
  ledger.notices.owe("r", "c", true);
  ledger.finish("r", "interrupted", progress);
  ledger.notices.withdrawInterruption("r", "c");
  expect(ledger.notices.ready("c").map(({ run }) => run.status)).toEqual(["completed"]);
});

test("after an abort nothing resumes by itself", () => {
  const { ledger } = setUp(["r"], "interrupted");
  expect(ledger.runs.toAutoResume("c")).toHaveLength(1);
  orderAbort(ledger, "c");
  expect(ledger.runs.toAutoResume("c")).toEqual([]);
});
