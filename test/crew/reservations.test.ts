import { setImmediate as tick } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Reservations } from "../../src/crew/limits/reservations.ts";

const never = new AbortController().signal;

/** Each child sends its requests in turn, at a cost in proportion to their size. `pick` says which is answered next. */
async function spend(children, limit, isTight, pick = () => 0) {
  const reservations = new Reservations();
  const { recent } = reservations.join("alike");
  const inFlight = [];
  const total = { spent: 0, last: 0, peak: 0, ended: 0 };
  const allowances = () => [{ payer: "p", unit: "cost", left: limit - total.spent, isTight }];
  for (const costs of children)
    (async () => {
      for (const cost of costs) {
        const estimate = { inputTokens: cost * 1e5, tokens: 0, cost: 0, isListPrice: false };
        const release = await reservations.reserve({ estimate, recent, allowances }, never, () => {});
        if (total.spent < limit) {
          total.last = cost;
          await new Promise((answer) => (total.peak = Math.max(total.peak, inFlight.push(answer))));
          total.spent += cost;
          recent.add({ cost, tokens: 0 }, estimate);
        }
        release();
      }
      total.ended++;
    })();
  for (await tick(); inFlight.length > 0; await tick()) inFlight.splice(pick() % inFlight.length, 1)[0]();
  return total;
}

test("requests of any size, answered in any order, pass a cap by the last one at most, and none waits for ever", async () => {
  const cents = (max) => fc.integer({ min: 1, max }).map((count) => count / 100);
  const children = fc.array(fc.array(cents(200), { maxLength: 5 }), { maxLength: 20 });
  const property = fc.asyncProperty(
    children,
    cents(2000),
    fc.array(fc.nat(), { minLength: 100, maxLength: 100 }),
    async (costs, limit, order) => {
      const { spent, last, ended } = await spend(costs, limit, true, () => order.pop());
      expect(spent - last).toBeLessThan(limit + 1e-9);
      expect(ended).toBe(costs.length);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("far from a cap nobody waits, and cheap requests soon fill a low one", async () => {
  expect((await spend(Array(64).fill([0.45]), 100, false)).peak).toBe(64);
  expect((await spend(Array(16).fill(Array(5).fill(0.001)), 1, true)).peak).toBe(16);
});

test("one that is stopped while it waits holds nothing", async () => {
  const reservations = new Reservations();
  const { recent } = reservations.join("alike");
  const allowances = () => [{ payer: "p", unit: "cost", left: 1, isTight: true }];
  const reserve = (signal) =>
    reservations.reserve({ estimate: { inputTokens: 1, cost: 0 }, recent, allowances }, signal, () => {});
  const stop = new AbortController();
  const [release, stopped, next] = [await reserve(never), reserve(stop.signal), reserve(never)];
  stop.abort();
  await expect(stopped).rejects.toThrow("aborted");
  release();
  await expect(next).resolves.toBeTypeOf("function");
});
