import { isDeepStrictEqual } from "node:util";
import type { Budget } from "../../crew/limits/budget.ts";
import type { Allowance, RecentSpending, Reservations } from "../../crew/limits/reservations.ts";
import type { Release } from "../../crew/limits/slots.ts";
import type { JobShare, Spending } from "../../ledger/run.ts";
import { later, leftOf, NOTHING_SPENT } from "../protocol.ts";

const UNKNOWN_REQUEST = { inputTokens: 1, tokens: 0, cost: 0, isListPrice: false };

interface Parts {
  runId: string;
  budget: Budget;
  reservations: Reservations;
  /** What the requests of the step's other jobs have cost. */
  recent: RecentSpending;
  /** How many of the run's jobs are out, or about to be. */
  jobs(): number;
}

/**
 * One job's part of the budgets. A worker begins a request only while the share lasts, so the share and one request are
 * set aside here, beside the requests of local subagents. The run then passes a cap by one request at most.
 */
export class JobBudget {
  readonly #parts: Parts;
  #share: JobShare = { tokens: 0, cost: 0, countsListCost: false };
  #charged = NOTHING_SPENT;
  #release?: Release;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Resolves once the caps have room for a share. */
  async take(signal: AbortSignal, onWait: () => void): Promise<JobShare> {
    const { runId, budget, jobs } = this.#parts;
    this.#charged = NOTHING_SPENT;
    const allowances = () => {
      const all = budget.allowances(false);
      // One part stays for local steps, and for the request that may pass each share.
      const partOf = ({ payer, left }: Allowance) => (payer === runId ? left : left / (jobs() + 1));
      const least = (unit: Allowance["unit"]) => Math.min(...all.filter((it) => it.unit === unit).map(partOf));
      const countsListCost = budget.allowances(true).some(({ unit }) => unit === "cost");
      this.#share = { tokens: least("tokens"), cost: least("cost"), countsListCost };
      return all.flatMap((it) => (it.payer === runId ? [] : { ...it, left: it.left - this.#share[it.unit] }));
    };
    this.#release = await this.#parts.reservations.reserve(this.#claim(allowances), signal, onWait);
    return this.#share;
  }

  /** For a job that left before this process began. It is out whether it fits or not. */
  keep(share: JobShare, charged: Spending): void {
    [this.#share, this.#charged] = [share, charged];
    this.#release = this.#parts.reservations.hold(this.#claim(() => this.#parts.budget.allowances(false)));
  }

  /** Charges what is new in the job's total, which took `requests` more. Call it in a transaction. */
  charge(reported: Spending, requests: number): Spending {
    const { budget, recent } = this.#parts;
    const before = this.#charged;
    const total = later(before, reported);
    if (isDeepStrictEqual(total, before)) return before;
    const [tokens, cost] = [total.tokens - before.tokens, total.cost - before.cost];
    const listCost = total.listCost - before.listCost;
    budget.charge({ tokens, cost, unpriced: total.unpriced });
    if (listCost > 0) budget.charge({ tokens: 0, cost: listCost, unpriced: false, isListPrice: true });
    const count = Math.max(1, requests);
    for (let request = 0; request < count; request++)
      recent.add({ tokens: tokens / count, cost: (cost + listCost) / count }, UNKNOWN_REQUEST);
    this.#charged = total;
    return total;
  }

  release(): void {
    this.#release?.();
    this.#release = undefined;
  }

  #claim(allowances: () => Allowance[]) {
    const most: RecentSpending["most"] = (estimate, allowance) =>
      Math.max(0, leftOf(this.#share, this.#charged)[allowance.unit]) + this.#parts.recent.most(estimate, allowance);
    return { estimate: UNKNOWN_REQUEST, recent: { most }, allowances };
  }
}
