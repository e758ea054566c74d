import { resolve } from "node:path";
import PQueue from "p-queue";
import { type Release, takeSlot } from "../../crew/limits/slots.ts";
import type { HandoffStore } from "../../handoff/store.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Plan, Step } from "../../ledger/plan.ts";
import type { Job } from "../../ledger/workflows.ts";
import type { Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { counted } from "../../text/figures.ts";
import { Graph, resultsFor } from "../definition/graph.ts";
import { isReview, kindOf } from "../definition/kinds.ts";
import { fill, placeholdersIn, type Values } from "../definition/template.ts";
import { additionsOf, backgroundOf, followUpOf, paragraphs } from "./assignment.ts";
import { keyOf, lastJobs, stepsToRepeat, withUnfinished } from "./follow-up.ts";
import { itemsOf } from "./items.ts";
import type { Pilots } from "./pilot/pilots.ts";
import { leftOpen, resultOf, roundsOf, type StepResult, titleOf } from "./results.ts";
import { reviewBrief } from "./review-brief.ts";
import { isSkipped, SKIPPED } from "./skipping.ts";
import {
  type JobControl,
  type JobDetails,
  JobFailure,
  JobPaused,
  type JobResult,
  type StepExecutor,
} from "./step-executor.ts";

/** So many failures with no success between them mean that the rest would fail too. */
const FAILURES_IN_A_ROW = 10;

export interface SchedulerParts {
  runId: string;
  plan: Plan;
  cwd: string;
  concurrency: number;
  /** How many jobs other machines can do at once. */
  workerSlots?: number;
  ledger: Ledger;
  env: Environment;
  handoffs: HandoffStore;
  pilots: Pick<Pilots, "mark" | "among" | "conclude">;
  executorFor(step: Step): StepExecutor;
  signal: AbortSignal;
  /** Whether another job may begin. */
  mayGoOn(): boolean;
  onChange(underWay: readonly string[]): void;
}

/** Runs each step once the steps that it waits for are done. What the ledger shows as done is read, not run. */
export class StepScheduler {
  /** Why the workflow cannot complete, a line for each cause. */
  readonly faults: string[] = [];
  /** What it waits for from the user, a message for each job. */
  readonly pauses: string[] = [];
  readonly #parts: SchedulerParts;
  readonly #graph: Graph;
  readonly #repeated: Set<string>;
  readonly #rounds = new Map<string, Promise<StepResult | undefined>>();
  readonly #loops = new Map<string, Promise<number | undefined>>();
  readonly #underWay = new Set<string>();

  constructor(parts: SchedulerParts) {
    this.#parts = parts;
    this.#graph = new Graph(parts.plan.steps);
    this.#repeated = stepsToRepeat(parts.plan.steps, this.#graph);
  }

  /** Resolves, once nothing more can run, to whether every step is done. */
  async run(): Promise<boolean> {
    return (await Promise.all(this.#graph.order.map((name) => this.#lastResult(name)))).every(Boolean);
  }

  #step(name: string): Step {
    return this.#parts.plan.steps[name] as Step;
  }

  /** The rounds before the latest follow-up are history. */
  #firstRound(name: string): number {
    return (this.#repeated.has(name) && this.#parts.plan.followUps?.at(-1)?.round) || 0;
  }

  async #lastResult(name: string): Promise<StepResult | undefined> {
    const reviewer = this.#graph.reviewerOf(name);
    const round = reviewer ? await once(this.#loops, reviewer, () => this.#loop(reviewer)) : this.#firstRound(name);
    return round === undefined ? undefined : this.#result(name, round);
  }

  /** Resolves to the round that satisfied the reviewer. */
  async #loop(reviewer: string): Promise<number | undefined> {
    const { plan, ledger, runId } = this.#parts;
    const step = this.#step(reviewer);
    const rounds = step.loop?.rounds ?? 0;
    const first = this.#firstRound(reviewer);
    const lastRound =
      Math.max(first, Object.hasOwn(plan.gaveUpAt, reviewer) ? (plan.gaveUpAt[reviewer] ?? 0) : 0) + rounds;
    for (let round = first; ; round++) {
      const review = await this.#result(reviewer, round);
      if (!review) return undefined;
      if (!review.objection) return round;
      if (round < lastRound) continue;
      const fault = `${leftOpen(step, review)} after ${counted(round - first, "round")} of fixes.`;
      if (step.continueOnError) {
        const jobs = ledger.workflows.jobs(runId, reviewer, round);
        for (const job of jobs)
          this.#settle(job, { error: fault, result: job.result && { ...job.result, status: "failed" } });
        review.status = "failed";
        return round;
      }
      ledger.workflows.setPlan(runId, Object.assign(plan, { gaveUpAt: { ...plan.gaveUpAt, [reviewer]: round } }));
      return void this.faults.push(`${reviewer}: ${fault}`);
    }
  }

  #result(name: string, round: number): Promise<StepResult | undefined> {
    return once(this.#rounds, `${round} ${name}`, async () => {
      const reviewer = this.#graph.reviewerOf(name);
      const { runId, plan, ledger, mayGoOn } = this.#parts;
      const step = this.#step(name);
      const needs = [...new Set([...this.#graph.waitsFor(name), ...resultsFor(step, plan.steps)])];
      const isInLoop = (need: string) => reviewer !== undefined && this.#graph.reviewerOf(need) === reviewer;
      const results = await Promise.all(
        needs.map((need) => (isInLoop(need) ? this.#result(need, round) : this.#lastResult(need))),
      );
      if (!results.every((result) => result !== undefined)) return undefined;
      const steps = Object.fromEntries(needs.map((need, index) => [need, results[index] as StepResult]));
      try {
        return await this.#runStep(name, round, { input: plan.input, inputs: plan.inputs, steps });
      } catch (error) {
        if (step.continueOnError && mayGoOn() && ledger.workflows.jobs(runId, name, round).length === 0)
          return this.#endWhole(name, round, tolerated(error), messageOf(error));
        return void this.faults.push(`${name}: ${messageOf(error)}`);
      } finally {
        if (this.#underWay.delete(name)) this.#parts.onChange([...this.#underWay]);
      }
    });
  }

  async #runStep(name: string, round: number, values: Values): Promise<StepResult | undefined> {
    const { runId, plan, ledger, env, pilots, executorFor, signal, mayGoOn } = this.#parts;
    const step = this.#step(name);
    const saved = ledger.workflows.jobs(runId, name, round);
    if (saved.length > 0 && saved.every(isDone)) return resultOf(step, saved);
    if (!mayGoOn()) return undefined;
    if (!saved.some(isDone) && (await isSkipped(step, plan.steps, values))) return this.#endWhole(name, round, SKIPPED);
    this.#parts.onChange([...this.#underWay.add(name)]);

    const again = this.#sentBack(name, round, values);
    const jobs = saved.length > 0 ? saved : await this.#newJobs(name, round, values, again);
    const earlierChildren = jobs.map((job) => again?.childOf(job));
    const shared = paragraphs(
      plan.change?.brief,
      this.#background(step, values),
      isReview(step) && (await reviewBrief(ledger, runId, plan, name, env)),
    );

    let [failures, leftOut] = [0, 0];
    const attempt = async (job: Job, slot: Slot) => {
      if (!mayGoOn()) return;
      if (failures >= FAILURES_IN_A_ROW) return void leftOut++;
      try {
        const { position, item, childId, merge, caughtUpTo } = job;
        // Read for each job, because the user may speak while the step is under way.
        const messages = ledger.workflows.keptMessages(runId);
        const background = paragraphs(shared, additionsOf(plan.followUps ?? [], messages));
        const sentBack = again && {
          childId: earlierChildren[position],
          message: paragraphs(again.message, additionsOf([], messages)),
        };
        const request = { runId, step: name, round, position, item, definition: step, values, background, sentBack };
        const heartbeat = (details: JobDetails) => {
          signal.throwIfAborted();
          const [saved = job] = ledger.workflows.jobs(runId, name, round, position);
          ledger.workflows.saveJob(runId, {
            ...saved,
            ...details,
            state: "started",
            error: undefined,
            result: undefined,
          });
        };
        const details = { childId, merge, caughtUpTo };
        const result = await executorFor(step).execute(
          { ...request, details, hasFailedBefore: hasFailed(job) },
          { signal, heartbeat, ...slot },
        );
        this.#settle(job, { state: "done", error: undefined, result });
        failures = 0;
      } catch (error) {
        if (error instanceof JobPaused) return void this.pauses.push(error.message);
        // A stop or a spent budget is no fault of the job.
        if (!mayGoOn()) return;
        if (!step.continueOnError) failures++;
        this.#fail(job, error);
      }
    };
    // Those that failed before go last, so that they cannot keep the others from ever starting.
    const open = jobs.filter((job) => !isDone(job)).sort((a, b) => Number(hasFailed(a)) - Number(hasFailed(b)));
    const { concurrency, workerSlots = 0 } = this.#parts;
    // A subagent that stays here waits for a place of its own. A command would not.
    const atOnce = kindOf(step) === "agent" ? Math.max(concurrency, workerSlots) : concurrency;
    const queue = new PQueue({ concurrency: Math.min(step.concurrency ?? Infinity, atOnce) });
    let left = 0;
    const inSlot = async (job: Job) => {
      const slot = await slotIn(queue);
      await attempt(job, slot).finally(() => {
        slot.leaveSlot();
        executorFor(step).jobsLeft?.(name, --left);
      });
    };
    const runAll = (some: Job[]) => {
      left = some.length;
      executorFor(step).jobsLeft?.(name, left);
      return Promise.all(some.map(inSlot));
    };
    const pilot = new Set(pilots.among(step, jobs));
    const startedAt = Date.now();
    if (pilot.size > 0) await runAll(open.filter((job) => pilot.has(job)));
    if (pilot.size === 0 || (mayGoOn() && (await pilots.conclude(step, jobs, Date.now() - startedAt))))
      await runAll(open.filter((job) => !pilot.has(job)));
    if (leftOut > 0)
      this.faults.unshift(
        `${name}: ${counted(leftOut, "item")} did not begin, because ${FAILURES_IN_A_ROW} had failed in a row.`,
      );
    return jobs.every(isDone) ? resultOf(step, jobs) : undefined;
  }

  /** Where the step's earlier subagents go on in this round: which ones, and what they are told. */
  #sentBack(name: string, round: number, values: Values) {
    const { runId, plan, ledger } = this.#parts;
    const step = this.#step(name);
    const reviewer = this.#graph.reviewerOf(name) ?? name;
    const { loop } = this.#step(reviewer);
    const isFirst = round === this.#firstRound(name);
    // A reviewer starts afresh, so that it judges the work and not its own last verdict.
    if (round === 0 || step.loop || !(isFirst || loop?.to === name)) return undefined;
    const reviews = loop?.to === name ? roundsOf(ledger, runId, reviewer, this.#step(reviewer)) : [];
    const review = reviews.findLast((it) => it.isDone && it.round < round);
    const feedback = review?.objection?.feedback ?? "";
    if (!isFirst) {
      const earlier = ledger.workflows.jobs(runId, name, round - 1);
      const hadItems = step.foreach === undefined || earlier.every(({ item }) => item !== undefined);
      return {
        earlier: hadItems ? earlier : undefined,
        childOf: ({ position }: Job) => earlier[position]?.childId,
        message: feedback,
      };
    }
    const last = lastJobs(ledger, runId, name, round);
    const needs = this.#graph.waitsFor(name).filter((need) => this.#repeated.has(need));
    const news = { ...step, task: "", if: undefined, needs };
    const heard = Math.max(0, ...[...last.values()].flatMap((job) => (job.state === "pending" ? [] : job.round)));
    const added = followUpOf(plan.followUps?.filter((followUp) => followUp.round > heard) ?? []);
    const message = paragraphs(added, this.#background(news, { ...values, input: "" }), feedback);
    // An item can be listed twice, and a subagent can do only one job at a time.
    const childOf = ({ item }: Job) => {
      const childId = last.get(keyOf(item))?.childId;
      last.delete(keyOf(item));
      return childId;
    };
    return { last, childOf, message };
  }

  #background(step: Step, values: Values): string {
    const { runId, plan, handoffs } = this.#parts;
    return backgroundOf(step, plan.steps, values, handoffs, `workflows/${runId}`);
  }

  /** The items are settled once, so that a resume goes through the same ones whatever has changed on disk. */
  async #newJobs(
    name: string,
    round: number,
    values: Values,
    { earlier, last = new Map() }: { earlier?: readonly Job[]; last?: Map<string, Job> } = {},
  ): Promise<Job[]> {
    const { runId, plan, ledger, env } = this.#parts;
    const step = this.#step(name);
    const folder = step.workingDirectory ?? ".";
    const isPerItem = placeholdersIn(folder).some(({ path }) => path[0] === "item");
    const cwd = resolve(this.#parts.cwd, isPerItem ? "." : fill(folder, values));
    const items =
      earlier?.map(({ item }) => item) ??
      (step.foreach === undefined
        ? [undefined]
        : withUnfinished(await itemsOf(step, plan.steps, values, cwd, env), last));
    if (!earlier)
      this.#parts.executorFor(step).checkRoom?.(items.filter((item) => !last.get(keyOf(item))?.childId).length);
    const jobs = items.map((item, position): Job => ({ step: name, round, position, item, state: "pending" }));
    if (round === this.#firstRound(name))
      this.#parts.pilots.mark(step, jobs, cwd, ({ item }) => last.get(keyOf(item))?.childId);
    ledger.transaction(() => {
      for (const job of jobs) ledger.workflows.saveJob(runId, job);
    });
    return jobs;
  }

  /** Ends a step that does none of its jobs. */
  #endWhole(name: string, round: number, result: JobResult, error?: string): StepResult {
    const { runId, ledger } = this.#parts;
    const job: Job = { step: name, round, position: 0, state: "done", result, error };
    ledger.transaction(() => {
      ledger.workflows.dropJobs(runId, name, round);
      ledger.workflows.saveJob(runId, job);
      ledger.runs.log(runId, "step", [`${name} ${result.status}`, error].filter(Boolean).join(": "));
    });
    return resultOf(this.#step(name), [job]);
  }

  #fail(job: Job, cause: unknown): void {
    const step = this.#step(job.step);
    const subject = step.foreach === undefined ? job.step : `${job.step}, ${titleOf(job.item)}`;
    const error = messageOf(cause);
    if (step.continueOnError) this.#settle(job, { state: "done", error, result: tolerated(cause) });
    else {
      this.faults.push(`${subject}: ${error}`);
      this.#settle(job, { state: "failed", error, result: cause instanceof JobFailure ? cause.result : undefined });
    }
  }

  /** The details are read back, because a heartbeat may have been rolled back with the launch around it. */
  #settle(job: Job, end: Partial<Job>): void {
    const { runId, ledger } = this.#parts;
    const [saved] = ledger.workflows.jobs(runId, job.step, job.round, job.position);
    ledger.workflows.saveJob(runId, Object.assign(job, saved, end));
  }
}

type Slot = Pick<JobControl, "leaveSlot" | "takeSlot">;

/** A job that takes its place back goes before those that have not begun. */
async function slotIn(queue: PQueue): Promise<Slot> {
  let release: Release | undefined = await takeSlot(queue, undefined, false);
  return {
    leaveSlot() {
      release?.();
      release = undefined;
    },
    async takeSlot() {
      release ??= await takeSlot(queue, undefined, true);
    },
  };
}

/** What later steps read of a failure under `continueOnError`. */
function tolerated(error: unknown): JobResult {
  const result =
    error instanceof JobFailure ? error.result : { text: `It failed: ${messageOf(error)}`, filesChanged: [] };
  return { ...result, status: "failed" };
}

const isDone = ({ state }: Job) => state === "done";
const hasFailed = ({ state }: Job) => state === "failed";

function once<T>(known: Map<string, T>, key: string, make: () => T): T {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as T;
}
