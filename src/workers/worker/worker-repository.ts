import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Settings } from "../../settings/schema.ts";
import { sha256 } from "../../system/builtin.ts";
import { withGitSettings } from "../../system/environment.ts";
import { Git } from "../../system/git.ts";
import { Checkout } from "../../worktree/checkout.ts";
import type { Edit } from "../../worktree/combine.ts";
import { locked } from "../../worktree/lock.ts";
import { withUserStore } from "../../worktree/objects.ts";
import { writeRefs } from "../../worktree/refs.ts";
import { commit } from "../../worktree/trees.ts";
import { Worktree, type WorktreeLocation } from "../../worktree/worktree.ts";
import { GitRemote } from "../git-remote.ts";
import { treesIn, valueIn } from "../job-commit.ts";
import { briefRef, type JobBrief } from "../protocol.ts";
import type { Machine } from "../server.ts";

/** The last brief stays under this, so that the next fetch brings only what is new. */
const LAST = "refs/last-job";

export interface FetchedJob {
  brief: JobBrief;
  commit: string;
  /** Its starting point, and the work so far. */
  edit: Edit;
  /** For every git that runs for it. */
  gitSettings: Record<string, string>;
}

/** The repository that a worker keeps for itself. It has no files: each job gets a worktree of it. */
export class WorkerRepository {
  readonly remote: GitRemote;
  readonly spares: string;
  readonly #checkout: Checkout;
  readonly #machine: Machine;

  private constructor(checkout: Checkout, url: string, machine: Machine) {
    this.#checkout = checkout;
    this.#machine = machine;
    this.remote = new GitRemote(url, checkout.store);
    mkdirSync(machine.paths.worktrees, { recursive: true, mode: 0o700 });
    this.spares = join(realpathSync(machine.paths.worktrees), `worker-${process.pid}.spares`);
  }

  static async open(url: string, machine: Machine): Promise<WorkerRepository> {
    const { paths, env } = machine;
    mkdirSync(paths.workerRepository, { recursive: true, mode: 0o700 });
    const root = realpathSync(paths.workerRepository);
    await locked(`${root}.lock`, async () => {
      const attributes = join(root, ".git", "info", "attributes");
      if (existsSync(attributes)) return;
      // This machine's own conversions must not change the work. Git LFS would keep a file here, and send a pointer.
      const git = Git.in(root, env);
      await git.run(["init", "--quiet", "--template="]);
      await git.run(["config", "core.autocrlf", "false"]);
      mkdirSync(dirname(attributes), { recursive: true });
      writeFileSync(attributes, "* -filter\n");
    });
    return new WorkerRepository(await Checkout.around(root, env), url, machine);
  }

  fetch(refs: string): Promise<FetchedJob> {
    const git = withUserStore(this.#checkout.store);
    return locked(`${this.#checkout.root}.lock`, async () => {
      await this.remote.using(git).fetchInto(briefRef(refs), LAST);
      const commit = await git.line(["rev-parse", LAST]);
      const [brief, edit] = await Promise.all([valueIn<JobBrief>(git, commit), treesIn(git, commit, "brief")]);
      const excludes = join(this.#checkout.commonDir, "info", `exclude-${sha256(brief.excludes)}`);
      writeFileAtomic.sync(excludes, brief.excludes, { fsync: false });
      return { commit, brief, edit, gitSettings: { "core.excludesFile": excludes } };
    });
  }

  /** Its one commit is the job's starting point, and earlier work of the subagent lies on that uncommitted. */
  async openWorktree(
    id: string,
    job: FetchedJob,
    settings: Settings,
  ): Promise<{ worktree: Worktree; location: WorktreeLocation }> {
    const { root, store } = this.#checkout;
    const git = withUserStore(store);
    const { edit } = job;
    const head = await commit(git, edit.before, "The project, as the job was given it");
    // A worktree's records copy every object that HEAD does not lead to.
    await locked(`${root}.lock`, () => git.run(["update-ref", "HEAD", head]));
    await writeRefs(this.#checkout, id, { head, index: edit.before, base: edit.before });
    const location = { id, repo: root, origin: job.brief.origin, path: join(this.spares, "..", id) };
    const worktree = new Worktree(
      { ...location, spares: this.spares },
      withGitSettings(this.#machine.env, job.gitSettings),
    );
    try {
      await worktree.open(settings.worktrees);
      await worktree.apply(edit);
    } catch (error) {
      await worktree.discard();
      throw error;
    }
    return { worktree, location };
  }
}
