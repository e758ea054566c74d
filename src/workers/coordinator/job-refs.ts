import PQueue from "p-queue";
import type { Environment } from "../../system/environment.ts";
import { Checkout } from "../../worktree/checkout.ts";
import type { Edit } from "../../worktree/combine.ts";
import { missingFrom } from "../../worktree/objects.ts";
import { commit } from "../../worktree/trees.ts";
import { GitRemote } from "../git-remote.ts";
import { treesIn, valueIn, writeJobCommit } from "../job-commit.ts";
import { briefRef, type JobBrief, type JobOutput, reportRef } from "../protocol.ts";

/**
 * One run's traffic with the git remote, for one repository. Each starting point is a child of the one before, and a
 * finished job's refs go only with the next push, so the remote is always sent just what is new. The user's history is
 * never sent.
 */
export class JobRefs {
  readonly remote: GitRemote;
  readonly #commits = new PQueue({ concurrency: 1 });
  readonly #pushes = new PQueue({ concurrency: 1 });
  #last?: { tree: string; commit: string };
  #next?: { refspecs: string[]; pushed: Promise<void> };
  #finished: string[] = [];

  constructor(remote: GitRemote) {
    this.remote = remote;
  }

  /** Resolves to the brief's commit. */
  async send(refs: string, brief: JobBrief, { before, after }: Edit): Promise<string> {
    const start = await this.#commits.add(() => this.#commitOf(before));
    const sent = await writeJobCommit(this.remote.git, brief, start, after);
    await this.#push(`${sent}:${briefRef(refs)}`);
    return sent;
  }

  async receive<T>(ref: string, wanted: string, brief: string): Promise<T> {
    const { git } = this.remote;
    // `crew clean` may have removed the brief while the run was interrupted.
    await this.remote.fetch(ref, (await missingFrom(git, [brief])).length === 0 ? brief : undefined);
    return valueIn<T>(git, wanted);
  }

  /** Of a report that has been received. */
  workIn(report: string): Promise<Edit> {
    return treesIn(this.remote.git, report, "report");
  }

  async handedIn(refs: string): Promise<JobOutput["report"]> {
    return (await this.remote.list(reportRef(refs, "*")))[0];
  }

  removeLater(refs: readonly string[]): void {
    this.#finished.push(...refs);
  }

  async #commitOf(tree: string): Promise<string> {
    if (this.#last?.tree !== tree)
      this.#last = { tree, commit: await commit(this.remote.git, tree, "The files of a job", this.#last?.commit) };
    return this.#last.commit;
  }

  /** Those that come during a push go together in the next. */
  #push(refspec: string): Promise<void> {
    if (!this.#next) {
      const refspecs: string[] = [];
      const pushed = Promise.resolve().then(() =>
        this.#pushes.add(() => {
          this.#next = undefined;
          return this.remote.push([...refspecs, ...this.#finished.splice(0).map((ref) => `:${ref}`)]);
        }),
      );
      this.#next = { refspecs, pushed };
    }
    this.#next.refspecs.push(refspec);
    return this.#next.pushed;
  }
}

export function refsByRepository(gitRemote: string, env: Environment): (repo: string) => Promise<JobRefs> {
  const known = new Map<string, Promise<JobRefs>>();
  return (repo) => {
    const refs =
      known.get(repo) ?? Checkout.around(repo, env).then(({ store }) => new JobRefs(new GitRemote(gitRemote, store)));
    known.set(repo, refs);
    return refs;
  };
}
