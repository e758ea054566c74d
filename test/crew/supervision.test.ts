import { setImmediate as tick } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { Supervision } from "../../src/crew/child/supervision.ts";
import { Reservations } from "../../src/crew/limits/reservations.ts";
import { Throttle } from "../../src/crew/limits/throttle.ts";

test("a turn that ends while it waits for the budget keeps nothing set aside", async () => {
  const reservations = new Reservations();
  const pacing = { throttle: new Throttle(), reservations, recent: reservations.join("alike").recent };
  const child = {
    recorder: { save() {}, current: () => ({}), progress: { iterations: 0 } },
    budget: { allowances: () => [{ payer: "run", unit: "cost", left: 1, isTight: true }], gauges: () => [] },
    retries: { heldUp() {} },
    calls: { callsEnded() {} },
    startClock() {},
    readOrders() {},
  };
  const request = async () => {
    const supervision = new Supervision(child, { signal: new AbortController().signal }, {}, pacing, () => {});
    const admitted = vi.fn();
    supervision.beforeRequest({ inputTokens: 1, tokens: 1, cost: 0 }).then(admitted, () => {});
    await tick();
    return { supervision, admitted };
  };
  const [first, waiting] = [await request(), await request()];
  expect(waiting.admitted).not.toHaveBeenCalled();
  waiting.supervision.close();
  first.supervision.close();
  expect((await request()).admitted).toHaveBeenCalled();
});
