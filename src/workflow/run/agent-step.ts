import { planRun } from "../../crew/admission/admit.ts";
import type { Caller } from "../../crew/caller.ts";
import { briefing } from "../../crew/child/briefing.ts";
import type { Crew } from "../../crew/crew.ts";
import { mergeRun } from "../../crew/worktrees/merging.ts";
import { isUnmerged } from "../../crew/worktrees/run-worktree.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import type { StartInput } from "../../ledger/spec.ts";
import type { Job } from "../../ledger/workflows.ts";

const REBASES = 3;

export interface Assignment {
  input: StartInput;
  /** Present where the job goes on from an earlier round, with the same child. */
  followUp?: { childId: string; prompt: string };
}

/**
 * Sees a workflow's jobs through their children. Each move starts from what the ledger and git show, so a job that was
 * cut off at any point is taken up by doing it again.
 */
export class AgentStep {
  readonly #crew: Crew;
  readonly #caller: Caller & { runId: string; signal: AbortSignal };
  readonly #resumeWith: string;

  /** `caller` is the workflow. `resumeWith` is what its unfinished children are told. */
  constructor(crew: Crew, caller: Caller & { runId: string; signal: AbortSignal }, resumeWith: string) {
    this.#crew = crew;
    this.#caller = caller;
    this.#resumeWith = resumeWith;
  }

  /** Updates `job` as it goes. Rejects with the reason where the job fails. */
  async carryOut(job: Job, { input, followUp }: Assignment): Promise<void> {
    const crew = this.#crew;
    const begin = (childId: string) => {
      this.#caller.signal.throwIfAborted();
      crew.ledger.workflows.saveJob(this.#caller.runId, { ...job, childId, state: "started", error: undefined });
    };
    // Work that the user threw away is to be done again.
    if (job.childId && crew.ledger.runs.get(job.childId).progress.worktree?.state === "discarded")
      job.childId = undefined;
    if (job.childId) await this.#takeUp(job.childId, input, begin);
    else if (followUp) await this.#tell(followUp.childId, followUp.prompt, input, begin);
    job.childId ??= followUp?.childId ?? (await crew.start(input, this.#caller, begin)).runId;

    let run = await this.#completion(job.childId);
    const { text, data } = run.progress;
    for (let rebases = 0; input.mergedByWorkflow && isUnmerged(run); rebases++) {
      const merged = await mergeRun(crew.ledger, run.id, crew.machine.env, rebases < REBASES);
      if (merged.outcome !== "conflict") break;
      if (!merged.rebased)
        throw new Error(`Its work conflicts in ${merged.files.join(", ")}, and is kept as ${run.id}.`);
      await this.#tell(run.id, briefing.resolveConflicts(merged.files), input, begin);
      run = await this.#completion(run.id);
    }
    const { filesChanged, worktree } = crew.ledger.runs.get(run.id).progress;
    const result =
      worktree?.state === "unmerged"
        ? { text: `${text}\n\n(Its changes are not merged. They are in ${worktree.path}.)`, data, filesChanged: [] }
        : { text, data, filesChanged };
    Object.assign(job, { state: "done", error: undefined, result });
    crew.ledger.workflows.saveJob(this.#caller.runId, job);
  }

  async #takeUp(childId: string, input: StartInput, begin: (childId: string) => void): Promise<void> {
    const { runs, orders } = this.#crew.ledger;
    const { status, progress } = runs.get(childId);
    const hasMail = orders.pending(childId).length > 0;
    const cause = status === "failed" ? `\n\nWhat stopped you: ${progress.reason}` : "";
    if (isActive(status) || status === "completed") begin(childId);
    else await this.#tell(childId, hasMail ? "" : this.#resumeWith + cause, input, begin);
  }

  /** The file may have been mended since the child began, so it gets the limits, check and model that now apply. */
  async #tell(childId: string, prompt: string, input: StartInput, begin: (childId: string) => void): Promise<void> {
    const crew = this.#crew;
    const { runs } = crew.ledger;
    const { spec, model } = await planRun(input, crew.intake(this.#caller));
    crew.message(childId, { prompt, notifyParent: input.notifyParent }, this.#caller, () => {
      begin(childId);
      const { limits, check, fallbacks, effort } = spec;
      runs.setSpec(childId, { ...runs.spec(childId), limits, check, fallbacks, effort });
      const { status, progress } = runs.get(childId);
      if (!isActive(status)) runs.update(childId, { ...progress, model });
    });
  }

  async #completion(childId: string): Promise<Run> {
    const { inbox, ledger } = this.#crew;
    const { runId, signal } = this.#caller;
    await inbox.wait(runId, { runIds: [childId], until: "all", ignoreRequests: true, signal });
    signal.throwIfAborted();
    const run = ledger.runs.get(childId);
    if (run.status !== "completed") throw new Error(run.progress.reason ?? run.status);
    return run;
  }
}
