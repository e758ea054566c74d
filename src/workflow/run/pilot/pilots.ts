import { statSync } from "node:fs";
import { resolve } from "node:path";
import { patchOfRun } from "../../../crew/changes/run-changes.ts";
import type { Budget } from "../../../crew/limits/budget.ts";
import type { Ledger } from "../../../ledger/ledger.ts";
import type { Forecast } from "../../../ledger/pilot.ts";
import type { Step } from "../../../ledger/plan.ts";
import type { Usage } from "../../../ledger/run.ts";
import type { Job } from "../../../ledger/workflows.ts";
import { attempt } from "../../../system/attempt.ts";
import type { Environment } from "../../../system/environment.ts";
import { counted, dollars, tokenCount } from "../../../text/figures.ts";
import { pilotSize } from "../../definition/pilot.ts";
import { shortened } from "../review-brief.ts";
import { choosePilot, forecastOf, type Sample } from "./forecast.ts";
import { describePilot } from "./table.ts";

const DIFFS_CHARS = 12_000;

export interface PilotParts {
  runId: string;
  ledger: Ledger;
  env: Environment;
  budget: Budget;
  /** How many subagents run at once. */
  concurrency: number;
  /** The same, for those on other machines. */
  workerSlots?: number;
}

/** Why a step is not to go on after its pilot. */
interface Stop {
  reason: string;
  isOverBudget: boolean;
  /** Records that the user has been told, so that a resume goes on. */
  record(): void;
}

/** Chooses the items that a step tries first, and decides from them whether the rest may begin. */
export class Pilots {
  readonly #parts: PilotParts;
  readonly #stops: Stop[] = [];

  constructor(parts: PilotParts) {
    this.#parts = parts;
  }

  /** Marks the pilot among a step's new jobs. `childOf` gives the subagent that an item had in an earlier round. */
  mark(step: Step, jobs: Job[], cwd: string, childOf: (job: Job) => string | undefined): void {
    const count = pilotSize(step, jobs.length);
    if (count === 0) return;
    for (const place of choosePilot(
      jobs.map(({ item }) => sizeOf(item, cwd)),
      count,
    )) {
      const job = jobs[place] as Job;
      const childId = childOf(job);
      job.pilot = { spentBefore: childId ? this.#parts.ledger.runs.get(childId).usage : undefined };
    }
  }

  /** The jobs of a pilot that is not over. */
  among(step: Step, jobs: readonly Job[]): Job[] {
    return step.pilot ? jobs.filter(({ pilot }) => pilot && !pilot.forecast) : [];
  }

  /** Reports on a pilot that has run for `ms`. Resolves to whether the rest may begin. */
  async conclude(step: Step, jobs: readonly Job[], ms: number): Promise<boolean> {
    const { ledger, runId, workerSlots } = this.#parts;
    const pilot = this.among(step, jobs);
    if (pilot.some(({ state }) => state === "pending" || state === "started")) return false;
    const isOnWorkers = pilot.some(({ childId }) => childId && ledger.runs.get(childId).progress.worker);
    const concurrency = (isOnWorkers && workerSlots) || this.#parts.concurrency;
    const atOnce = Math.max(1, Math.min(step.concurrency ?? Infinity, Math.floor(concurrency / (step.attempts ?? 1))));
    const samples = pilot.map((job) => this.#sampleOf(job, ms / 1000 / Math.ceil(pilot.length / atOnce)));
    const forecast = forecastOf(samples, jobs.length - pilot.length, atOnce);
    const record = () =>
      ledger.transaction(() => {
        for (const job of pilot)
          ledger.workflows.saveJob(runId, Object.assign(job, { pilot: { ...job.pilot, forecast } }));
      });
    const report = [
      describePilot(ledger, pilot, forecast),
      ...(await (step.run ? this.#diffSoFar() : this.#diffsOf(pilot))),
    ];
    ledger.runs.log(runId, "pilot", `${pilot[0]?.step}\n${report.join("\n\n")}`);

    const hasFailed = pilot.every(({ state, result }) => state === "failed" || result?.status === "failed");
    const excess = hasFailed ? undefined : this.#excessOf(forecast);
    if (!hasFailed && !excess) record();
    else {
      const cause =
        excess ?? (pilot.length > 1 ? `all ${pilot.length} items of the pilot failed.` : "the pilot's item failed.");
      const reason = `${pilot[0]?.step}: ${cause} It stopped before the other ${counted(forecast.items, "item")}, and a resume goes on with them.`;
      this.#stops.push({ reason, isOverBudget: !hasFailed, record });
    }
    return !hasFailed && !excess;
  }

  /** Why steps have stopped after their pilots. Until this is asked, a run that is killed would stop there again. */
  takeStops(): Omit<Stop, "record">[] {
    for (const stop of this.#stops) stop.record();
    return this.#stops.splice(0);
  }

  #sampleOf({ childId, attempts, pilot }: Job, wallSeconds: number): Sample {
    const { runs } = this.#parts.ledger;
    const ids = new Set([childId, ...(attempts?.tries ?? []), attempts?.review?.childId]);
    const children = [...ids].flatMap((id) => (id ? runs.get(id) : []));
    const spent = (figure: "tokens" | "cost") =>
      Math.max(0, children.reduce((sum, { usage }) => sum + usage[figure], 0) - (pilot?.spentBefore?.[figure] ?? 0));
    const times = children.map(({ progress }) => progress.elapsedMs / 1000);
    const unpriced = children.some(({ usage }) => usage.unpriced);
    const tokens = spent("tokens");
    return {
      tokens,
      cost: spent("cost") || (unpriced ? 0 : tokens * pricePerToken(runs.get(this.#parts.runId).usage)),
      unpriced,
      seconds: times.length > 0 ? Math.max(...times) : wallSeconds,
    };
  }

  #excessOf(forecast: Forecast): string | undefined {
    const [tightest] = this.#parts.budget
      .allowances(false)
      .filter(({ unit, left }) => forecast[unit] > Math.max(0, left))
      .sort((a, b) => a.left - b.left);
    if (!tightest) return undefined;
    const { unit, left } = tightest;
    const amount = (value: number) =>
      unit === "cost" ? dollars({ cost: value, unpriced: false }) : `${tokenCount(Math.round(value))} tokens`;
    return `the pilot forecasts ${amount(forecast[unit])} more, and the budget has ${amount(Math.max(0, left))} left.`;
  }

  /** A command has no run of its own, so its changes are known only as part of the workflow's. */
  async #diffSoFar(): Promise<string[]> {
    const { ledger, runId, env } = this.#parts;
    const patch = await patchOfRun(ledger, runId, env).catch(() => "");
    return patch ? ["What the run has changed so far:", shortened(patch, DIFFS_CHARS)] : [];
  }

  async #diffsOf(pilot: readonly Job[]): Promise<string[]> {
    const { ledger, env } = this.#parts;
    const patches = [];
    for (const { childId } of pilot) if (childId) patches.push(await patchOfRun(ledger, childId, env).catch(() => ""));
    return patches
      .filter(Boolean)
      .map((patch) => shortened(patch, DIFFS_CHARS / Math.min(pilot.length, 10)))
      .slice(0, 10);
  }
}

/** A subscription's list price counts against a workflow's budget, even where its subagents record none. */
const pricePerToken = ({ tokens, cost }: Usage) => (tokens > 0 ? cost / tokens : 0);

/** Of the file that an item is, or names in one of its fields. */
function sizeOf(item: unknown, cwd: string): number {
  const names = typeof item === "object" && item ? Object.values(item) : [item];
  const stats = names.map((name) =>
    typeof name === "string" ? attempt(() => statSync(resolve(cwd, name))) : undefined,
  );
  return stats.find((it) => it?.isFile())?.size ?? 0;
}
