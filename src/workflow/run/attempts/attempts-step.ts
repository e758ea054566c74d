import type { Caller } from "../../../crew/caller.ts";
import { endLeftovers } from "../../../crew/child/background.ts";
import type { Crew } from "../../../crew/crew.ts";
import { Budget, spentGauge } from "../../../crew/limits/budget.ts";
import { discardRun } from "../../../crew/worktrees/merging.ts";
import { isUnchosen } from "../../../crew/worktrees/run-worktree.ts";
import { markUnchosen } from "../../../crew/worktrees/unchosen.ts";
import type { Attempts, Ranking } from "../../../ledger/attempts.ts";
import type { StartInput } from "../../../ledger/spec.ts";
import { sha256 } from "../../../system/builtin.ts";
import { messageOf } from "../../../system/errors.ts";
import { clip, oneLine } from "../../../text/clip.ts";
import type { CrossResult } from "../../../verify/cross-tests.ts";
import { stepOfTry } from "../../definition/attempts.ts";
import type { AgentStep } from "../agent-step.ts";
import { assignmentOf, paragraphs } from "../assignment.ts";
import { keyOf, lastJobs } from "../follow-up.ts";
import type { JobControl, JobRequest, JobResult, StepExecutor } from "../step-executor.ts";
import { compare, isMerged, type Try } from "./comparison.ts";
import { describeRanking } from "./table.ts";
import { type Choice, type Tied, tieReviewOf } from "./tie-review.ts";

const ON_TESTS =
  "If you change code in a project that has tests, add tests for your change. Have them use only the names that the task gives or the project already has.";

/** Has several subagents try each job, and hands the best one to `AgentStep`, which lands it and hears any review. */
export class AttemptsStep implements StepExecutor {
  readonly #agentStep: AgentStep;
  readonly #crew: Crew;
  readonly #caller: Caller & { runId: string };
  readonly #count: number;

  /** `count` is the step's `attempts`. */
  constructor(agentStep: AgentStep, crew: Crew, caller: Caller & { runId: string }, count: number) {
    this.#agentStep = agentStep;
    this.#crew = crew;
    this.#caller = caller;
    this.#count = count;
  }

  jobsLeft(step: string, count: number): void {
    this.#agentStep.jobsLeft(step, count);
  }

  checkRoom(jobs: number): void {
    this.#agentStep.checkRoom(jobs * this.#count);
  }

  async execute(job: JobRequest, control: JobControl): Promise<JobResult> {
    const { runs } = this.#crew.ledger;
    let { childId } = job.details;
    // Work that the user threw away is to be done again.
    const isDiscarded = childId && runs.get(childId).progress.worktree?.state === "discarded";
    if (isDiscarded) control.heartbeat({ childId: undefined, attempts: undefined });
    if (isDiscarded || !(childId ?? job.sentBack?.childId)) childId = await this.#choose(job, control);
    const definition = stepOfTry(job.definition, this.#numberOf(job, childId ?? job.sentBack?.childId));
    return this.#agentStep.execute({ ...job, definition, details: { ...job.details, childId } }, control);
  }

  /** The winner keeps its model in later rounds. */
  #numberOf({ runId, step, definition }: JobRequest, childId = ""): number {
    return (definition.attemptModels && this.#crew.ledger.workflows.tryNumber(runId, step, childId)) ?? 1;
  }

  /** Read afresh each time, because a heartbeat may have been rolled back with the launch around it. */
  #saved({ runId, step, round, position }: JobRequest): Attempts {
    return this.#crew.ledger.workflows.jobs(runId, step, round, position)[0]?.attempts ?? { tries: [] };
  }

  async #choose(job: JobRequest, control: JobControl): Promise<string> {
    const crew = this.#crew;
    const { ledger } = crew;
    const tries = await this.#tryAll(job, control);
    const { task, instructions, label = job.step } = assignmentOf(job.definition, job, job.values, job.background);
    const told = paragraphs(task, instructions);
    const { ranking, changes } = await compare(tries, {
      crew,
      settings: crew.admissionContext(this.#caller).settings,
      signal: control.signal,
      task: told,
      review: (tied, results) => this.#review(job, control, { label, task: told }, tied, results),
    });
    const childId = ranking.standings[0]?.sessionId as string;
    const losers = tries.flatMap(({ run }, index) =>
      run && run.id !== childId ? { run, changes: changes[index] } : [],
    );
    for (const { run } of losers) await endLeftovers(ledger, run.id);
    ledger.transaction(() => {
      control.heartbeat({ childId, attempts: { ...this.#saved(job), ranking } });
      for (const { run, changes } of losers) if (changes) markUnchosen(ledger, run.id, changes);
      ledger.runs.log(job.runId, "attempts", `${label}: ${describeRanking(ranking)}`);
    });
    await this.#removeEmpty(ranking);
    return childId;
  }

  /** Resolves once every try has ended, and one at least has completed. */
  async #tryAll(job: JobRequest, { signal, heartbeat }: JobControl): Promise<Try[]> {
    const { ledger } = this.#crew;
    const usable = (id?: string | null) => {
      const run = id ? ledger.runs.get(id) : undefined;
      return run?.progress.worktree?.state === "discarded" ? undefined : run;
    };
    // Where the user has added to a task at which every try failed, those tries hear it.
    const earlier = job.sentBack && lastJobs(ledger, job.runId, job.step, job.round).get(keyOf(job.item))?.attempts;
    const saved = this.#saved(job).tries;
    // The user has made the choice while the run was stopped.
    if (saved.map(usable).some(isMerged))
      return saved.map(usable).map((run, index) => ({
        number: index + 1,
        run,
        failure: run?.status === "completed" ? undefined : (run?.progress.reason ?? "It had not ended."),
      }));
    const count = Math.max(this.#count, saved.length);
    const hasHope = Array.from({ length: count }, (_, index) => usable(saved[index])).some(
      (run) => run?.status !== "failed",
    );

    const attempt = async (_: unknown, index: number): Promise<Try> => {
      const known = usable(saved[index]);
      const number = index + 1;
      if (known?.status === "failed" && hasHope)
        return { number, run: known, failure: known.progress.reason ?? "failed" };
      const heir = earlier?.ranking ? undefined : usable(earlier?.tries[index]);
      const sentBack = job.sentBack && heir && { childId: heir.id, message: job.sentBack.message };
      const begin = (childId: string) => {
        const attempts = this.#saved(job);
        const tries = Array.from({ length: count }, (_, at) => (at === index ? childId : (attempts.tries[at] ?? null)));
        heartbeat({ attempts: { ...attempts, tries } });
      };
      try {
        const input = this.#assignment(job, number);
        return { number, run: await this.#agentStep.complete(input, { childId: known?.id, sentBack }, begin, signal) };
      } catch (error) {
        return { number, run: usable(this.#saved(job).tries[index]), failure: messageOf(error) };
      }
    };
    const tries = await Promise.all(Array.from({ length: count }, attempt));
    signal.throwIfAborted();
    // The try that finishes first may be the worst, so a resume finishes the others before any is chosen.
    if (tries.some(({ failure, run }) => failure && run?.status !== "failed") && this.#isBudgetSpent())
      throw new Error("The budget was spent before every try had ended.");
    if (tries.some(({ failure }) => !failure)) return tries;
    const reasons = tries.map(({ number, failure = "" }) => `Try ${number}: ${clip(failure, 6000 / count)}`);
    throw new Error([`All ${count} tries failed.`, ...reasons].join("\n"));
  }

  #assignment(job: JobRequest, number: number): StartInput {
    const input = assignmentOf(stepOfTry(job.definition, number), job, job.values, job.background);
    const label = `${oneLine(input.label ?? job.step, 50)}, try ${number}`;
    return { ...input, label, instructions: paragraphs(input.instructions, (input.verify || input.check) && ON_TESTS) };
  }

  #isBudgetSpent(): boolean {
    const { ledger, settings } = this.#crew.admissionContext(this.#caller);
    const { id, progress } = ledger.runs.get(this.#caller.runId);
    return spentGauge(new Budget(ledger, id, settings).gauges(progress)) !== undefined;
  }

  async #review(
    job: JobRequest,
    { signal, heartbeat }: JobControl,
    { label, task }: { label: string; task: string },
    tied: Tied[],
    results: CrossResult[],
  ): Promise<{ best?: number; remark?: string }> {
    if (this.#isBudgetSpent()) return { remark: "No budget was left for a reviewer." };
    const input = tieReviewOf(`${oneLine(label, 50)}, tie`, task, tied, results);
    const subject = sha256(JSON.stringify(tied));
    const { review } = this.#saved(job);
    const begin = (childId: string) => heartbeat({ attempts: { ...this.#saved(job), review: { childId, subject } } });
    try {
      const childId = review?.subject === subject ? review.childId : undefined;
      const { progress } = await this.#agentStep.complete(input, { childId }, begin, signal);
      const { best, reason } = progress.data as Choice;
      return { best, remark: reason && oneLine(reason, 400) };
    } catch (error) {
      signal.throwIfAborted();
      return { remark: `The reviewer could not choose. ${oneLine(messageOf(error), 200)}` };
    }
  }

  /** A loser that changed nothing has nothing to show. */
  async #removeEmpty({ standings }: Ranking): Promise<void> {
    const { ledger, project } = this.#crew;
    for (const { sessionId, files } of standings)
      if (sessionId && files === 0 && isUnchosen(ledger.runs.get(sessionId)))
        await discardRun(ledger, sessionId, project.env).catch(() => {});
  }
}
