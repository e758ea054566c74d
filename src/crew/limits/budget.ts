import type { Ledger } from "../../ledger/ledger.ts";
import type { Progress, Usage } from "../../ledger/run.ts";
import type { RunSpec } from "../../ledger/spec.ts";
import { DEFAULT_SETTINGS, type Limits, type Settings } from "../../settings/schema.ts";
import type { Charge } from "../child/runner.ts";
import type { Allowance } from "./reservations.ts";

const LIMIT_NAMES = Object.keys(DEFAULT_SETTINGS.limits) as (keyof Limits)[];
const WRAP_UP_AT = 0.8;
/** Later, because this warning also reaches children that have only just started. */
const CONVERSATION_WRAP_UP_AT = 0.95;
/** With less than this share of a default cap left, requests are let through with more care. */
const TIGHT_BELOW = 0.75;

type Limited = Pick<RunSpec, "limits" | "kind">;

/** One limit and how much of it is gone. */
export interface Gauge {
  name: string;
  used: number;
  limit: number;
  /** What the next request is likely to add. */
  step: number;
  /** The share of the limit from which it counts as near. */
  nearAt?: number;
}

export function askedLimits(source: Partial<Limits>): Partial<Limits> {
  return Object.fromEntries(LIMIT_NAMES.flatMap((name) => (source[name] === undefined ? [] : [[name, source[name]]])));
}

/** A workflow is many children, so only the conversation's caps bound it. */
function ceilingsOf({ kind }: Limited, { limits, conversation }: Settings): Limits {
  if (kind !== "workflow") return limits;
  const { maxTokens, maxCost } = conversation;
  return { maxTokens, maxCost, maxIterations: Infinity, timeoutSeconds: Infinity };
}

export function limitsOf(run: Limited, settings: Settings): Limits {
  const [asked, ceilings] = [run.limits, ceilingsOf(run, settings)];
  const entries = LIMIT_NAMES.map((name) => [name, Math.min(asked[name] ?? Infinity, ceilings[name])]);
  return Object.fromEntries(entries) as Limits;
}

/** A note for each limit that was asked above its ceiling. */
export function loweredLimits(run: Limited, settings: Settings): string[] {
  const [asked, ceilings] = [run.limits, ceilingsOf(run, settings)];
  return LIMIT_NAMES.filter((name) => (asked[name] ?? 0) > ceilings[name]).map(
    (name) => `${name} is held to ${ceilings[name]}, the ceiling in the user's settings.`,
  );
}

export function describeGauge({ name, used, limit }: Gauge): string {
  return `${name} (${Number(used.toFixed(4))} used of ${limit})`;
}

export function spentGauge(gauges: readonly Gauge[]): Gauge | undefined {
  return gauges.find(({ used, limit }) => used >= limit);
}

/** A limit that is mostly used, or that the next request may well be the last to fit under. */
export function nearGauge(gauges: readonly Gauge[]): Gauge | undefined {
  return gauges.find(({ used, limit, step, nearAt = WRAP_UP_AT }) => used >= limit * nearAt || used + step >= limit);
}

export function conversationGauges(ledger: Ledger, conversation: string, settings: Settings, last?: Usage): Gauge[] {
  const gauges = spendingGauges(
    "the conversation's ",
    ledger.conversations.totals(conversation),
    settings.conversation,
    last,
  );
  return gauges.map((gauge) => ({ ...gauge, nearAt: CONVERSATION_WRAP_UP_AT }));
}

/** Every limit that bears on one run: its own, its ancestors' and its conversation's. */
export class Budget {
  readonly #ledger: Ledger;
  readonly #settings: Settings;
  readonly #conversation: string;
  /** The run, then its ancestors. */
  readonly #payers: { id: string; limits: Limits; isWorkflow: boolean; isCostChosen: boolean }[];
  readonly #isStep: boolean;
  #last?: Usage;

  constructor(ledger: Ledger, runId: string, settings: Settings) {
    this.#ledger = ledger;
    this.#settings = settings;
    const run = ledger.runs.get(runId);
    this.#conversation = run.conversation;
    this.#isStep = ledger.runs.spec(runId).kind === "step";
    this.#payers = [run, ...ledger.runs.lineage(run.parentId)].map(({ id }) => {
      const spec = ledger.runs.spec(id);
      const isWorkflow = spec.kind === "workflow";
      const isCostChosen =
        spec.limits.maxCost !== undefined || settings.costCapChosen[isWorkflow ? "conversation" : "limits"];
      return { id, limits: limitsOf(spec, settings), isWorkflow, isCostChosen };
    });
  }

  get limits(): Limits {
    return this.#payers[0]?.limits ?? this.#settings.limits;
  }

  /** A subscription's list price counts only against a cap that a person set. */
  charge(usage: Charge): void {
    const under = (isChosen: boolean) => (usage.isListPrice && !isChosen ? { ...usage, cost: 0 } : usage);
    this.#last = usage;
    for (const { id, isCostChosen } of this.#payers) this.#ledger.runs.addUsage(id, under(isCostChosen));
    this.#ledger.conversations.charge(this.#conversation, under(this.#settings.costCapChosen.conversation));
  }

  /** What is left under each cap that a request would be charged to. */
  allowances(isListPrice: boolean): Allowance[] {
    const { runs, conversations } = this.#ledger;
    const { conversation: limits, costCapChosen } = this.#settings;
    const id = this.#conversation;
    const payers = [
      ...this.#payers.map((payer) => ({
        ...payer,
        used: runs.spent(payer.id),
        usual: DEFAULT_SETTINGS[payer.isWorkflow ? "conversation" : "limits"],
      })),
      {
        id,
        limits,
        isCostChosen: costCapChosen.conversation,
        used: conversations.totals(id),
        usual: DEFAULT_SETTINGS.conversation,
      },
    ];
    return payers.flatMap(({ id: payer, limits, isCostChosen, used, usual }) => {
      const allowance = (unit: Allowance["unit"], cap: "maxTokens" | "maxCost") => {
        const left = limits[cap] - used[unit];
        return { payer, unit, left, isTight: left < usual[cap] * TIGHT_BELOW };
      };
      return [
        allowance("tokens", "maxTokens"),
        ...(isListPrice && !isCostChosen ? [] : [allowance("cost", "maxCost")]),
      ];
    });
  }

  gauges({ iterations, elapsedMs }: Progress): Gauge[] {
    const gauges = [
      { name: "maxIterations", used: iterations, limit: this.limits.maxIterations, step: 1 },
      { name: "timeoutSeconds", used: Math.round(elapsedMs) / 1000, limit: this.limits.timeoutSeconds, step: 0 },
      ...this.#payers.flatMap(({ id, limits, isWorkflow }, generation) => {
        const owner = generation === 0 ? "" : isWorkflow ? "the workflow's " : `${id}'s `;
        return spendingGauges(owner, this.#ledger.runs.spent(id), limits, this.#last);
      }),
      ...conversationGauges(this.#ledger, this.#conversation, this.#settings, this.#last),
    ];
    return this.#isStep ? gauges.map(withoutWarning) : gauges;
  }

  /** Whether a person set any of the cost caps over it. */
  get isCostCapChosen(): boolean {
    return this.#settings.costCapChosen.conversation || this.#payers.some(({ isCostChosen }) => isCostChosen);
  }
}

/** A step that is cut off can be resumed. One that wraps up early would pass for finished. */
function withoutWarning(gauge: Gauge): Gauge {
  return { ...gauge, step: 0, nearAt: 1 };
}

function spendingGauges(
  owner: string,
  used: Pick<Usage, "tokens" | "cost">,
  caps: Pick<Limits, "maxTokens" | "maxCost">,
  last?: Usage,
): Gauge[] {
  return [
    { name: `${owner}maxTokens`, used: used.tokens, limit: caps.maxTokens, step: last?.tokens ?? 0 },
    { name: `${owner}maxCost`, used: used.cost, limit: caps.maxCost, step: last?.cost ?? 0 },
  ];
}
