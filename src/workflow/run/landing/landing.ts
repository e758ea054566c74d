import PQueue from "p-queue";
import { endLeftovers } from "../../../crew/child/background.ts";
import { briefing } from "../../../crew/child/briefing.ts";
import type { Crew } from "../../../crew/crew.ts";
import { refuseIfLost } from "../../../crew/worktrees/lost.ts";
import { type Merge, mergeRun, requireWorktree } from "../../../crew/worktrees/merging.ts";
import { isUnmerged } from "../../../crew/worktrees/run-worktree.ts";
import type { Run } from "../../../ledger/run.ts";
import type { Settings } from "../../../settings/schema.ts";
import { messageOf } from "../../../system/errors.ts";
import { type Edit, withEdit, withMerges } from "../../../worktree/combine.ts";
import type { JobControl, JobDetails, JobRequest } from "../step-executor.ts";
import { Batches, type Failure } from "./batches.ts";
import { checksOf } from "./tree-checks.ts";

const RESOLUTIONS = 3;
const MENDINGS = 2;

/** A job whose child has completed in a worktree. */
export interface Finished {
  job: JobRequest;
  control: JobControl;
  childId: string;
  /** Whether the child completed just now. Else its worktree may have changed since it was checked. */
  isChecked: boolean;
  /** Resolves once the child has completed, after hearing `prompt` if there is one. */
  completion(prompt?: string): Promise<unknown>;
}

type Obstacle = Extract<Merge, { outcome: "conflict" }> | ({ outcome: "failed" } & Failure);

/**
 * Lands the work of one workflow's worktree steps. A child is only ever shown what its siblings have landed. All else
 * stays on the checkout's side of the merge, so a child cannot replace a line that the user wrote meanwhile.
 */
export class Landing {
  readonly #crew: Crew;
  readonly #runId: string;
  readonly #settings: () => Settings;
  readonly #turns = new PQueue({ concurrency: 1 });
  /** Children that caught up side by side would conflict with one another again. */
  readonly #sentBack = new PQueue({ concurrency: 1 });
  readonly #batches = new Map<string, Batches | undefined>();
  readonly #jobsLeft = new Map<string, number>();

  constructor(crew: Crew, runId: string, settings: () => Settings) {
    this.#crew = crew;
    this.#runId = runId;
    this.#settings = settings;
  }

  jobsLeft(step: string, count: number): void {
    this.#jobsLeft.set(step, count);
    this.#batches.get(step)?.reconsider();
    if (count === 0) this.#batches.delete(step);
  }

  /** Rejects where the work stays in its worktree, with the reason and the way to land it. */
  async land(finished: Finished): Promise<void> {
    const obstacle = await this.#attempt(finished, false);
    if (!obstacle) return;
    await finished.control.takeSlot();
    await this.#sentBack.add(() => this.#overcome({ ...finished, isChecked: true }, obstacle));
  }

  async #overcome(finished: Finished, first: Obstacle): Promise<void> {
    const { childId, job, control } = finished;
    const chances = { conflict: RESOLUTIONS, failed: job.definition.check?.retries ?? MENDINGS };
    for (let obstacle: Obstacle | undefined = first; obstacle; obstacle = await this.#attempt(finished, true)) {
      control.signal.throwIfAborted();
      const kept = describeKept(childId, obstacle);
      if (chances[obstacle.outcome]-- === 0) throw new Error(kept);
      const conflicts = await this.#catchUp(finished, obstacle);
      const prompt = [
        conflicts.length > 0 && briefing.resolveConflicts(conflicts),
        obstacle.outcome === "failed" && briefing.failsTogether(obstacle.command, obstacle.output),
      ];
      await finished.completion(prompt.filter(Boolean).join("\n\n")).catch((error) => {
        throw new Error(`${kept}\nIts subagent could not mend that: ${messageOf(error)}`);
      });
    }
  }

  /** Brings what siblings have landed into the worktree, and resolves to the files that then hold markers. */
  async #catchUp({ childId, job, control }: Finished, obstacle: Obstacle): Promise<string[]> {
    const { ledger, project } = this.#crew;
    const worktree = requireWorktree(ledger, childId, project.env);
    const work = await worktree.trees();
    if (!work) throw new Error(`The worktree of ${childId} is gone.`);
    const { git, edit, isMarked } = work;
    const repoOf = (id: string) => ledger.runs.spec(id).worktree?.repo;
    const merges = ledger.workflows
      .mergesSince(this.#runId, ledger.runs.get(childId).createdAt)
      .filter((merge) => repoOf(merge.childId) === repoOf(childId));
    const onto = isMarked ? edit.before : await withMerges(git, edit.before, merges);
    if (obstacle.outcome === "conflict") {
      // The markers of a `crew merge --rebase` may hold the user's lines.
      const isWithSiblings = isMarked ? job.details.caughtUpTo === onto : !(await withEdit(git, onto, edit));
      if (!isWithSiblings) throw new Error(describeKept(childId, obstacle, true));
    }
    record(job, control, { caughtUpTo: onto });
    const { conflicts } = await worktree.rebase(onto);
    ledger.runs.log(childId, "rebased", conflicts.join(", "));
    return conflicts;
  }

  /** Resolves to nothing once the work has landed. */
  async #attempt(finished: Finished, isUrgent: boolean): Promise<Obstacle | undefined> {
    const { childId } = finished;
    refuseIfLost(this.#crew.ledger, childId);
    const run = this.#crew.ledger.runs.get(childId);
    if (run.progress.worktree?.state === "discarded") throw new Error("Its work was discarded before it landed.");
    if (!isUnmerged(run)) return undefined;
    const batches = this.#batchesOf(finished);
    const end = await (batches ? this.#offer(batches, finished, run, isUrgent) : this.#merge(finished));
    if (!end) {
      await finished.completion();
      return this.#attempt({ ...finished, isChecked: false }, isUrgent);
    }
    if (end.outcome === "held")
      throw new Error(`Its merge is held, and its work is kept as ${childId}. ${end.reason} ${end.remedy}`);
    return end.outcome === "conflict" || end.outcome === "failed" ? end : undefined;
  }

  #batchesOf({ job, childId, control }: Finished): Batches | undefined {
    if (!this.#batches.has(job.step)) {
      const checks = checksOf(this.#crew, this.#settings(), job, childId, control.signal);
      const jobsLeft = () => this.#jobsLeft.get(job.step) ?? 0;
      this.#batches.set(job.step, checks && new Batches(this.#turns, checks, jobsLeft));
    }
    return this.#batches.get(job.step);
  }

  /** Resolves to nothing where the user has messaged, merged or discarded the child while it waited. */
  #offer(batches: Batches, finished: Finished, run: Run, isUrgent: boolean): Promise<Merge | Obstacle | undefined> {
    const { ledger, project } = this.#crew;
    const { control, isChecked } = finished;
    const isAsOffered = () => ledger.runs.get(run.id).updatedAt === run.updatedAt;
    return new Promise((resolve, fail) => {
      batches.offer({
        isChecked,
        isUrgent,
        onWait: control.leaveSlot,
        read: async () => {
          control.signal.throwIfAborted();
          if (!isAsOffered()) return undefined;
          await endLeftovers(ledger, run.id);
          const work = await requireWorktree(ledger, run.id, project.env).trees();
          return work && !work.isMarked && work.edit.before !== work.edit.after ? work : undefined;
        },
        merge: async () => {
          const merge = isAsOffered() ? this.#merge(finished) : Promise.resolve(undefined);
          resolve(merge);
          const end = await merge.catch(() => undefined);
          return end !== undefined && end.outcome !== "conflict";
        },
        blame: (failure) => resolve({ outcome: "failed", ...failure }),
        fail,
      });
    });
  }

  async #merge({ childId, job, control }: Finished): Promise<Merge> {
    const { ledger, project } = this.#crew;
    const earlier = job.details.merge;
    // Before the first write, so that neither a kill nor a sibling's merge can come between the two.
    const beforeWrite = (edit: Edit) => {
      // The signal follows an order only at the next poll.
      if (ledger.orders.pending(this.#runId).some(({ kind }) => kind === "stop")) throw new Error("It was stopped.");
      record(job, control, { merge: { ...edit, at: Date.now() } });
    };
    const merge = await mergeRun(ledger, childId, project.env, { signal: control.signal, beforeWrite });
    if (merge.outcome !== "merged" && job.details.merge !== earlier) record(job, control, { merge: earlier });
    return merge;
  }
}

function record(job: JobRequest, control: JobControl, details: JobDetails): void {
  control.heartbeat(details);
  Object.assign(job.details, details);
}

function describeKept(id: string, obstacle: Obstacle, isWithUser = false): string {
  const kept = `Its work is kept as ${id}, and \`crew diff ${id}\` shows it.`;
  if (obstacle.outcome === "failed")
    return `The check fails when its work joins what has landed: ${obstacle.command}\n${kept} \`crew merge ${id}\` lands it all the same.\n${obstacle.output}`;
  const other = isWithUser
    ? "changes made in your checkout meanwhile, which were left as they are"
    : "work that has landed";
  return `It conflicts with ${other}: ${obstacle.files.join(", ")}. ${kept} \`crew merge ${id} --rebase\` lets you resolve the conflict.`;
}
