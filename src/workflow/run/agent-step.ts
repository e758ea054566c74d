import { planRun } from "../../crew/admission/admit.ts";
import type { Caller } from "../../crew/caller.ts";
import type { Crew } from "../../crew/crew.ts";
import { noticeLoss, refuseIfLost } from "../../crew/worktrees/lost.ts";
import { isUnmerged } from "../../crew/worktrees/run-worktree.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import type { StartInput } from "../../ledger/spec.ts";
import { messageOf } from "../../system/errors.ts";
import { counted } from "../../text/figures.ts";
import { assignmentOf } from "./assignment.ts";
import { Landing } from "./landing/landing.ts";
import {
  type JobControl,
  type JobRequest,
  type JobResult,
  type StepExecutor,
  UndeliveredWork,
} from "./step-executor.ts";
import { unmergedWork } from "./unmerged-work.ts";

/**
 * Sees a workflow's jobs through their children. Each move starts from what the ledger and git show, so a job that was
 * cut off at any point is taken up by doing it again.
 */
export class AgentStep implements StepExecutor {
  readonly #crew: Crew;
  readonly #caller: Caller & { runId: string };
  readonly #resumeWith: string;
  readonly #landing: Landing;

  /** `caller` is the workflow. `resumeWith` is what its unfinished children are told. */
  constructor(crew: Crew, caller: Caller & { runId: string }, resumeWith: string) {
    this.#crew = crew;
    this.#caller = caller;
    this.#resumeWith = resumeWith;
    this.#landing = new Landing(crew, caller.runId, () => crew.admissionContext(caller).settings);
  }

  jobsLeft(step: string, count: number): void {
    this.#landing.jobsLeft(step, count);
  }

  checkRoom(jobs: number): void {
    const { ledger, settings, caller } = this.#crew.admissionContext(this.#caller);
    const left = settings.conversation.maxChildren - ledger.conversations.totals(caller.conversation).children;
    if (jobs > left)
      throw new Error(
        `It needs ${counted(jobs, "subagent")}, and conversation.maxChildren in crew.yaml leaves ${left}.`,
      );
  }

  async execute(job: JobRequest, control: JobControl): Promise<JobResult> {
    const { signal, heartbeat } = control;
    const crew = this.#crew;
    const { sentBack } = job;
    const input = assignmentOf(job.definition, job, job.values, job.background);
    const begin = (childId: string) => heartbeat({ childId });
    let { childId } = job.details;
    // Work that the user threw away is to be done again.
    if (childId && crew.ledger.runs.get(childId).progress.worktree?.state === "discarded") childId = undefined;
    const wasCompleted = childId && crew.ledger.runs.get(childId).status === "completed";
    let run = await this.complete(input, { childId, sentBack }, begin, signal);
    const { id } = run;
    const completion = async (prompt?: string) => {
      if (prompt) await this.#tell(id, prompt, input, begin);
      run = await this.#completion(id, signal);
    };
    if (input.mergedByWorkflow && isUnmerged(run)) {
      await this.#landing.land({ job, control, childId: id, isChecked: !wasCompleted, completion }).catch((error) => {
        const { text, data } = crew.ledger.runs.get(id).progress;
        throw new UndeliveredWork(messageOf(error), { text, data, filesChanged: [] });
      });
    }
    refuseIfLost(crew.ledger, id);
    const { text, data } = run.progress;
    const { filesChanged, worktree } = crew.ledger.runs.get(run.id).progress;
    return worktree?.state === "unmerged"
      ? { text: `${text}\n\n${unmergedWork.remark(worktree.path)}`, data, filesChanged: [] }
      : { text, data, filesChanged };
  }

  /**
   * Resolves once a subagent has completed the task: `childId`, or the one that the work was sent back to, or a new one.
   * `begin` is called in the transaction that sets it to work.
   */
  async complete(
    input: StartInput,
    { childId, sentBack }: { childId?: string; sentBack?: JobRequest["sentBack"] },
    begin: (childId: string) => void,
    signal: AbortSignal,
  ): Promise<Run> {
    if (childId) await this.#takeUp(childId, input, begin);
    else if (sentBack?.childId) await this.#tell(sentBack.childId, sentBack.message, input, begin);
    const id = childId ?? sentBack?.childId ?? (await this.#crew.start(input, this.#caller, begin)).runId;
    return this.#completion(id, signal);
  }

  async #takeUp(childId: string, input: StartInput, begin: (childId: string) => void): Promise<void> {
    const { runs, orders } = this.#crew.ledger;
    const { status, progress } = runs.get(childId);
    const hasMail = orders.pending(childId).length > 0;
    const cause = status === "failed" ? `\n\nWhat stopped you: ${progress.reason}` : "";
    if (isActive(status) || (status === "completed" && !noticeLoss(this.#crew.ledger, childId))) begin(childId);
    else await this.#tell(childId, hasMail ? "" : this.#resumeWith + cause, input, begin);
  }

  /** The file may have been mended since the child began, so it gets the limits, check and model that now apply. */
  async #tell(childId: string, prompt: string, input: StartInput, begin: (childId: string) => void): Promise<void> {
    const crew = this.#crew;
    const { runs } = crew.ledger;
    const context = crew.admissionContext(this.#caller);
    const { spec, model } = await planRun(input, context);
    const update = () => {
      begin(childId);
      const { limits, check, fallbacks, effort } = spec;
      runs.setSpec(childId, { ...runs.spec(childId), limits, check, fallbacks, effort });
      const { status, progress } = runs.get(childId);
      if (!isActive(status)) runs.update(childId, { ...progress, model });
    };
    crew.message(childId, { prompt, notifyParent: input.notifyParent }, this.#caller, update, context.settings);
  }

  async #completion(childId: string, signal: AbortSignal): Promise<Run> {
    const { inbox, ledger } = this.#crew;
    const { runId } = this.#caller;
    await inbox.wait(runId, { runIds: [childId], until: "all", ignoreRequests: true, signal });
    signal.throwIfAborted();
    const run = ledger.runs.get(childId);
    if (run.status !== "completed") throw new Error(run.progress.reason ?? run.status);
    return run;
  }
}
