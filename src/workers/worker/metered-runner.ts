import type { Charge, Runner, Supervisor } from "../../crew/child/runner.ts";
import type { Estimate } from "../../crew/limits/reservations.ts";
import type { Spending } from "../../ledger/run.ts";
import { NOTHING_SPENT } from "../protocol.ts";

export interface Meter {
  /** No request is sent until this resolves. */
  beforeRequest(likely: Spending): Promise<void>;
  afterRequest(spent: Spending): void;
}

const asSpending = ({
  tokens,
  cost,
  isListPrice,
  unpriced = false,
}: (Estimate & Partial<Charge>) | Charge): Spending =>
  isListPrice ? { tokens, cost: 0, listCost: cost, unpriced } : { tokens, cost, listCost: 0, unpriced };

/** One job's use of the runner that all jobs share. */
export function meteredRunner(runner: Runner, meter: Meter): Runner {
  function metered(supervisor: Supervisor): Supervisor {
    const own: Partial<Supervisor> = {
      async beforeRequest(estimate) {
        await meter.beforeRequest(asSpending(estimate));
        const decision = await supervisor.beforeRequest(estimate);
        if (!decision.allowed) meter.afterRequest(NOTHING_SPENT);
        return decision;
      },
      afterRequest(reply) {
        meter.afterRequest(asSpending(reply.usage));
        supervisor.afterRequest(reply);
      },
    };
    return new Proxy(supervisor, {
      get: (_, name: keyof Supervisor) => own[name] ?? supervisor[name].bind(supervisor),
    });
  }
  return { run: (turn, supervisor) => runner.run(turn, metered(supervisor)), dispose: async () => {} };
}
