import type PQueue from "p-queue";
import type { Edit } from "../../../worktree/combine.ts";

/** One check pays for at least so many items. */
const BATCH = 4;

/** A job's finished work, which is to land if the tree still passes with it. */
export interface Candidate {
  /** Its work, and the tree that it would land in now. Nothing where there is no work to check. */
  read(): Promise<{ edit: Edit; onto: string } | undefined>;
  /** Whether its own tree is known to have been through the checks. */
  isChecked: boolean;
  /** It does not wait for a batch. */
  isUrgent: boolean;
  /** Called when it begins to wait for other jobs. */
  onWait(): void;
  /** Resolves to whether the rest of its batch can follow without another check. */
  merge(): Promise<boolean>;
  blame(failure: Failure): void;
  fail(error: unknown): void;
}

export interface Failure {
  command: string;
  output: string;
}

export interface TreeChecks {
  withEdit(tree: string, edit: Edit): Promise<string | undefined>;
  passes(tree: string): Promise<boolean>;
  /** What fails in `tree` and did not in `start`. */
  newFailure(start: string, tree: string): Promise<Failure | undefined>;
}

interface Entry {
  candidate: Candidate;
  edit: Edit;
}

/** Gathers one step's work into batches, checks each as one tree, and bisects a batch that fails. */
export class Batches {
  readonly #turns: PQueue;
  readonly #checks: TreeChecks;
  readonly #jobsLeft: () => number;
  readonly #waiting: Entry[] = [];

  /** `turns` runs one task at a time, for all the steps that land in a checkout. `jobsLeft` counts the waiting too. */
  constructor(turns: PQueue, checks: TreeChecks, jobsLeft: () => number) {
    this.#turns = turns;
    this.#checks = checks;
    this.#jobsLeft = jobsLeft;
  }

  /** In time it is merged, blamed or failed. */
  offer(candidate: Candidate): void {
    this.#turns.add(() => this.#admit(candidate)).then(() => this.reconsider(), candidate.fail);
  }

  /** Lands a batch if one is due. Call it whenever a job has ended. */
  reconsider(): void {
    if (this.#waiting.length === 0) return;
    void this.#turns.add(async () => {
      const waiting = this.#waiting.length;
      const toCome = this.#jobsLeft() - waiting;
      // The last few join the batch before them, because a batch of their own would cost more than its share.
      if (toCome > 0 && waiting < (toCome < BATCH ? 2 * BATCH : BATCH)) return;
      const batch = this.#waiting.splice(0);
      await this.#land(batch).catch((error) => {
        for (const { candidate } of batch) candidate.fail(error);
      });
    });
  }

  async #admit(candidate: Candidate): Promise<void> {
    const work = await candidate.read();
    const tree = work && (await this.#checks.withEdit(work.onto, work.edit));
    // The merge names a conflict, and needs no check for that.
    if (!work || !tree) return void (await candidate.merge());
    const entry = { candidate, edit: work.edit };
    if (this.#waiting.length === 0 && isKnownToPass([entry], tree)) await candidate.merge();
    else if (candidate.isUrgent) await this.#land([entry]);
    else {
      this.#waiting.push(entry);
      candidate.onWait();
    }
  }

  async #land([first, ...rest]: Entry[]): Promise<void> {
    if (!first) return;
    const checks = this.#checks;
    const start = (await first.candidate.read())?.onto;
    const withFirst = start && (await checks.withEdit(start, first.edit));
    if (!start || !withFirst) {
      await first.candidate.merge();
      return this.#land(rest);
    }
    let tree = withFirst;
    const batch = [first];
    const conflicting: Entry[] = [];
    for (const entry of rest) {
      const next = await checks.withEdit(tree, entry.edit);
      (next ? batch : conflicting).push(entry);
      tree = next ?? tree;
    }

    const isSound = isKnownToPass(batch, tree) || (await checks.passes(tree));
    const failure = isSound ? undefined : await checks.newFailure(start, tree);
    if (failure && batch.length === 1) first.candidate.blame(failure);
    else if (failure) await this.#landInTwo(batch, Math.ceil(batch.length / 2));
    // Where the first item mends an old failure, the others have brought it back.
    else if (!isSound && (await checks.passes(withFirst))) await this.#landInTwo(batch, 1);
    else await this.#merge(batch);
    await this.#land(conflicting);
  }

  async #landInTwo(batch: Entry[], split: number): Promise<void> {
    await this.#land(batch.slice(0, split));
    await this.#land(batch.slice(split));
  }

  async #merge(batch: Entry[]): Promise<void> {
    for (const [index, { candidate }] of batch.entries())
      if (!(await candidate.merge())) return this.#land(batch.slice(index + 1));
  }
}

function isKnownToPass([first, ...rest]: Entry[], tree: string): boolean {
  return rest.length === 0 && !!first?.candidate.isChecked && first.edit.after === tree;
}
