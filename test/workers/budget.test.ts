import * as fc from "fast-check";
import { expect, test } from "vitest";
import { RecentSpending, Reservations } from "../../src/crew/limits/reservations.ts";
import { JobBudget } from "../../src/workers/coordinator/job-budget.ts";
import { leftOf, NOTHING_SPENT, sum } from "../../src/workers/protocol.ts";

const turn = () => new Promise((resolve) => setImmediate(resolve));

/** Each job makes `requests` requests at `price`, on a worker that obeys its share and reports as `delays` say. */
async function spend({ cap, price, jobs, requests, delays }) {
  const [reservations, recent, { signal }] = [new Reservations(), new RecentSpending(), new AbortController()];
  let [recorded, real, next] = [0, 0, 0];
  const budget = {
    allowances: () => [
      { payer: "run", unit: "cost", left: cap - recorded, isTight: true },
      { payer: "run", unit: "tokens", left: 1e9, isTight: false },
    ],
    charge: ({ cost }) => (recorded += cost),
  };
  async function job(_, number) {
    const own = new JobBudget({ runId: `job-${number}`, budget, reservations, recent, jobs: () => jobs });
    for (let left = requests; left > 0; own.release()) {
      const share = await own.take(signal, () => {});
      if (recorded >= cap) return own.release();
      let [spent, untold] = [NOTHING_SPENT, 0];
      for (; left > 0 && leftOf(share, spent).cost > 0; left--, untold++) {
        [spent, real] = [sum(spent, { ...NOTHING_SPENT, tokens: 1, cost: price }), real + price];
        const delay = delays[next++ % delays.length];
        for (let wait = 0; wait < delay; wait++) await turn();
        if (delay % 2 === 0) [untold] = [-1, own.charge(spent, untold + 1)];
      }
      own.charge(spent, untold);
    }
  }
  await Promise.all(Array.from({ length: jobs }, job));
  return { recorded, real };
}

test("however late workers report, a run passes its cap by one request at most, and stops short only at the cap", async () => {
  const cents = (min, max) => fc.integer({ min, max }).map((it) => it / 64);
  const run = fc.record({
    cap: cents(16, 640),
    price: cents(1, 64),
    jobs: fc.integer({ min: 1, max: 16 }),
    requests: fc.integer({ min: 1, max: 8 }),
    delays: fc.array(fc.nat(4), { minLength: 1, maxLength: 7 }),
  });
  await fc.assert(
    fc.asyncProperty(run, async (given) => {
      const { recorded, real } = await spend(given);
      expect(recorded).toBe(real);
      expect(real).toBeLessThan(given.cap + given.price);
      expect(real).toBeGreaterThanOrEqual(Math.min(given.cap, given.jobs * given.requests * given.price));
    }),
    { seed: 22, numRuns: 200 },
  );
});
