import type { Release } from "./slots.ts";

const UNITS = ["tokens", "cost"] as const;
/** The most that a request is taken to spend while none like it has been answered. Each answer quarters it. */
const UNSEEN: Amount = { tokens: 400_000, cost: 2 };
/** How many times the dearest recent request is set aside. */
const MARGINS = { ample: 2, tight: 4 };
const RECENT_REPLIES = 32;

export type Unit = (typeof UNITS)[number];
export type Amount = Record<Unit, number>;

/** What is left under one cap. */
export interface Allowance {
  /** A run, or the conversation. */
  payer: string;
  unit: Unit;
  left: number;
  /** Whether it is low enough to be worth slowing requests down for. */
  isTight: boolean;
}

/** What can be told of a request before it is sent. */
export interface Estimate extends Amount {
  inputTokens: number;
  /** Whether a subscription pays for it. */
  isListPrice: boolean;
}

/** What the recent requests of like children have spent. */
export class RecentSpending {
  readonly #recent: { spent: Amount; inputTokens: number }[] = [];

  add(spent: Amount, { inputTokens }: Estimate): void {
    if (this.#recent.push({ spent, inputTokens }) > RECENT_REPLIES) this.#recent.shift();
  }

  /** The most that a request may well spend. A larger one is taken to cost more in proportion. */
  most(estimate: Estimate, { unit, isTight }: Allowance): number {
    const alike = this.#recent.map((it) => it.spent[unit] * Math.max(1, estimate.inputTokens / it.inputTokens));
    const margin = isTight ? MARGINS.tight : MARGINS.ample;
    return Math.max(estimate[unit], Math.max(0, ...alike) * margin, isTight ? UNSEEN[unit] / 4 ** alike.length : 0);
  }
}

export interface Reservation {
  estimate: Estimate;
  recent: Pick<RecentSpending, "most">;
  /** Read afresh each time, because others spend from the same caps. */
  allowances(): Allowance[];
}

/** The other processes that spend from one conversation's budget. */
export interface OtherProcesses {
  readonly conversation: string;
  /** Decides in view of what they have set aside, and shows them what this process then has, all in one step. */
  decide<T>(decide: (elsewhere: Amount) => T): T;
}

const keyOf = ({ payer, unit }: Allowance) => `${unit} ${payer}`;

/**
 * Sets money and tokens aside for the requests in flight. A request goes only if its caps would still be open after
 * all of those, so no request but the last can pass a cap.
 */
export class Reservations {
  /** With the caps that each draws on. */
  readonly #inFlight = new Map<Reservation, string[]>();
  readonly #waiting = new Map<Reservation, () => void>();
  readonly #groups = new Map<string, { recent: RecentSpending; members: number }>();
  readonly #others?: OtherProcesses;
  /** The conversation's caps, as the last request saw them. */
  readonly #shared = new Map<Unit, Allowance>();

  constructor(others?: OtherProcesses) {
    this.#others = others;
  }

  /** What is set aside here from the conversation's budget. */
  get held(): Amount {
    const held = { tokens: 0, cost: 0 };
    for (const [unit, allowance] of this.#shared) held[unit] = this.#reserved(allowance);
    return held;
  }

  /** What a group has spent is forgotten when its last member leaves, because the next may have other work. */
  join(group: string): { recent: RecentSpending; leave: Release } {
    const entry = this.#groups.get(group) ?? { recent: new RecentSpending(), members: 0 };
    this.#groups.set(group, entry);
    entry.members++;
    return { recent: entry.recent, leave: () => void (--entry.members === 0 && this.#groups.delete(group)) };
  }

  /** Resolves when the request fits, or a cap is spent and waiting is of no use. Release it once it is charged. */
  async reserve(claim: Reservation, signal: AbortSignal, onWait: () => void): Promise<Release> {
    signal.throwIfAborted();
    if (!this.#decide((elsewhere) => this.#admit(claim, elsewhere))) {
      onWait();
      const { promise, resolve, reject } = Promise.withResolvers<void>();
      const abort = () => this.#waiting.delete(claim) && reject(signal.reason);
      this.#waiting.set(claim, resolve);
      signal.addEventListener("abort", abort);
      await promise.finally(() => signal.removeEventListener("abort", abort));
    }
    return () => this.#release(claim);
  }

  /** For spending that is under way already, whether it fits or not. */
  hold(claim: Reservation): Release {
    this.#inFlight.set(claim, claim.allowances().map(keyOf));
    return () => this.#release(claim);
  }

  #release(claim: Reservation): void {
    this.#inFlight.delete(claim);
    this.recheck();
  }

  /** Lets go the waiting requests that now fit. Call it regularly where other processes spend too. */
  recheck(): void {
    if (this.#waiting.size === 0) return;
    this.#decide((elsewhere) => {
      for (const [waiter, wake] of this.#waiting)
        if (this.#admit(waiter, elsewhere) && this.#waiting.delete(waiter)) wake();
    });
  }

  #decide<T>(decide: (elsewhere: Amount) => T): T {
    return this.#others ? this.#others.decide(decide) : decide({ tokens: 0, cost: 0 });
  }

  #admit(claim: Reservation, elsewhere: Amount): boolean {
    const allowances = claim.allowances();
    const isShared = ({ payer }: Allowance) => payer === this.#others?.conversation;
    for (const allowance of allowances.filter(isShared)) this.#shared.set(allowance.unit, allowance);
    const fits = (it: Allowance) => this.#reserved(it) + (isShared(it) ? elsewhere[it.unit] : 0) < it.left;
    const mayGo = allowances.some(({ left }) => left <= 0) || allowances.every(fits);
    if (mayGo) this.#inFlight.set(claim, allowances.map(keyOf));
    return mayGo;
  }

  #reserved(allowance: Allowance): number {
    const key = keyOf(allowance);
    let sum = 0;
    for (const [{ recent, estimate }, caps] of this.#inFlight)
      if (caps.includes(key)) sum += recent.most(estimate, allowance);
    return sum;
  }
}
