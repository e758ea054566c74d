import type { Step } from "../../ledger/plan.ts";
import type { Job } from "../../ledger/workflows.ts";
import type { Values } from "../definition/template.ts";

/** What an executor needs to take a job up again. */
export type JobDetails = Pick<Job, "childId" | "merge" | "caughtUpTo" | "attempts" | "gate">;

/** Plain JSON, as is the result, so that a job can cross machines. */
export interface JobRequest extends Pick<Job, "step" | "round" | "position" | "item"> {
  runId: string;
  definition: Step;
  values: Values;
  /** The results of the steps that it needs, as text. */
  background: string;
  /** From the last heartbeat of an earlier attempt. */
  details: JobDetails;
  /** Whether that attempt failed, and was not merely cut off. */
  hasFailedBefore?: boolean;
  /** Present where a reviewer or the user has sent an earlier round's work back, with what its worker is told. */
  sentBack?: JobDetails & { message: string };
}

export type JobResult = NonNullable<Job["result"]>;

/** A job that has failed, and has a result all the same. */
export class JobFailure extends Error {
  readonly result: JobResult;

  constructor(reason: string, result: JobResult) {
    super(reason);
    this.result = result;
  }
}

/** A job whose work is finished, and could not be delivered. */
export class UndeliveredWork extends JobFailure {}

/** A job that cannot go on until the user has acted. That is no failure, and a resume takes it up. */
export class JobPaused extends Error {}

export interface JobControl {
  signal: AbortSignal;
  /** Records that the job is under way, and adds to its details. Throws once `signal` is aborted. */
  heartbeat(details: JobDetails): void;
  /** Lets another job of the step begin, while this one only waits. */
  leaveSlot(): void;
  /** Resolves once the job may work again. */
  takeSlot(): Promise<void>;
}

/** Does the jobs of one kind of step. */
export interface StepExecutor {
  /** Rejects with the reason where the job fails. */
  execute(job: JobRequest, control: JobControl): Promise<JobResult>;
  /** Throws where so many new jobs could not all be done. */
  checkRoom?(jobs: number): void;
  /** Hears how many of a step's jobs have yet to end: before the first begins, and whenever one ends or is skipped. */
  jobsLeft?(step: string, count: number): void;
}
