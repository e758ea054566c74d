import { namingPublications } from "../../crew/child/publication-recorder.ts";
import type { RunRecorder } from "../../crew/child/run-recorder.ts";
import type { Crew } from "../../crew/crew.ts";
import type { Project } from "../../crew/project.ts";
import { shellForRun } from "../../crew/sandboxing.ts";
import { diffstatOf, isNeededBelow, namesIn, RunWorktree } from "../../crew/worktrees/run-worktree.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Plan } from "../../ledger/plan.ts";
import type { FinalStatus, Progress, Run } from "../../ledger/run.ts";
import type { BranchSpec, RunSpec } from "../../ledger/spec.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { counted } from "../../text/figures.ts";
import { BranchRepository } from "../../worktree/branch.ts";
import { repositoryRoot, Worktree, type WorktreeLocation } from "../../worktree/worktree.ts";
import { commandLine, commitMessageOf, descriptionOf, subjectOf } from "./wording.ts";

/** Settles where a run's branch would start, or throws before anything is spent. */
export async function planBranch(name: string, cwd: string, env: Environment, settings: Settings) {
  if (settings.backend === "remote")
    throw new Error("--branch needs the files on this machine, and the backend is remote.");
  const repository = new BranchRepository(await repositoryRoot(cwd, env), env);
  await repository.requireFree(name);
  const branch: BranchSpec = { name, ...(await repository.head()) };
  return { branch, notes: [...leftOutNote(branch), ...(await repository.commitNotes())] };
}

function leftOutNote({ name, uncommitted }: BranchSpec): string[] {
  if (uncommitted === 0) return [];
  return [`Your uncommitted work (${counted(uncommitted, "file")}) is left out of ${name}, which starts from HEAD.`];
}

/** Checks, before a resume spends anything, that the run can still end on its branch, or on the one `renamed`. */
export async function prepareResume(
  ledger: Ledger,
  { id, progress }: Run,
  env: Environment,
  renamed?: string,
  isFollowUp = false,
) {
  const { branch, worktree } = ledger.runs.spec(id);
  if (!branch || !worktree) {
    if (renamed === undefined) return;
    throw new Error(`${id} was begun without --branch, so its work is in your checkout. Resume it without.`);
  }
  const repository = new BranchRepository(worktree.repo, env);
  const commit = progress.branch?.commit;
  if (commit && !isFollowUp && (await repository.holds(branch.name, commit))) return;
  await repository.requireFree(renamed ?? branch.name, commit ?? branch.tip);
  if (renamed) ledger.runs.setSpec(id, { ...ledger.runs.spec(id), branch: { ...branch, name: renamed } });
}

/** The worktree in which a workflow works for `--branch`, and the commit with which it ends. */
export class BranchRun {
  readonly #run: Run;
  readonly #branch: BranchSpec;
  readonly #location: WorktreeLocation;
  readonly #ledger: Ledger;
  readonly #project: Project;
  readonly #recorder: RunRecorder;
  readonly #repository: BranchRepository;
  readonly #worktree: Worktree;
  readonly #runWorktree: RunWorktree;
  #isOpen = false;

  /** Nothing for a run that works in the checkout. */
  static of(run: Run, crew: Crew, recorder: RunRecorder, settings: Settings): BranchRun | undefined {
    const { branch, worktree, ...spec } = crew.ledger.runs.spec(run.id);
    return branch && worktree && new BranchRun(run, { ...spec, branch, worktree }, crew, recorder, settings);
  }

  private constructor(
    run: Run,
    spec: RunSpec & { branch: BranchSpec; worktree: WorktreeLocation },
    { ledger, project, guard }: Crew,
    recorder: RunRecorder,
    settings: Settings,
  ) {
    this.#run = run;
    this.#branch = spec.branch;
    this.#location = spec.worktree;
    this.#ledger = ledger;
    this.#project = project;
    this.#recorder = recorder;
    this.#repository = new BranchRepository(spec.worktree.repo, project.env);
    this.#worktree = new Worktree(spec.worktree, project.env);
    const confined = shellForRun(project, () => ({ runId: run.id, spec, settings }));
    const sandboxed = { ...project, shell: namingPublications(confined, guard, recorder, run.id) };
    this.#runWorktree = new RunWorktree(this.#worktree, spec, recorder, sandboxed, async (command) => {
      if (project.parentApp.isExtension)
        throw new Error(`Nobody can approve "${command}" here. In a terminal: crew run --resume ${run.id}`);
    });
  }

  /** Whether an earlier attempt made the branch, and was killed before it could say so. */
  async isDelivered(): Promise<boolean> {
    const commit = this.#recorder.progress.branch?.commit;
    return commit !== undefined && this.#repository.holds(this.#branch.name, commit);
  }

  async open(settings: Settings["worktrees"], signal: AbortSignal): Promise<void> {
    const { branch, worktree } = this.#recorder.progress;
    if (branch?.hasWorktree && worktree && !(worktree.state === "unmerged" && this.#worktree.exists())) {
      const fate = worktree.state === "unmerged" || worktree.state === "lost" ? "deleted" : worktree.state;
      throw new Error(`Its worktree was ${fate}, so the branch would lack what its steps have done. Start a new run.`);
    }
    this.#recorder.save({ branch: { hasWorktree: this.#worktree.exists() } });
    const { name, base, tip } = this.#branch;
    if (tip) await this.#repository.requireFree(name, tip);
    await this.#repository.pin(this.#location, tip ?? base);
    this.#isOpen = true;
    await this.#runWorktree.open(settings, signal);
    this.#recorder.save({ branch: { hasWorktree: true } });
  }

  /** Ends a completed run on its branch, and keeps the work of any other. Resolves to why the branch was not made. */
  async end(status: FinalStatus, plan: Plan, report: string): Promise<string | undefined> {
    try {
      // A process that is ending has no time for git.
      if (status !== "interrupted")
        this.#recorder.save(await (status === "completed" ? this.#deliver(plan, report) : this.#close()));
      return undefined;
    } catch (error) {
      this.#recorder.save(await this.#close());
      return `Its work could not be put on ${this.#branch.name}. ${messageOf(error)}`;
    }
  }

  /** After a crash at any point it can be called again. */
  async #deliver(plan: Plan, report: string): Promise<Partial<Progress>> {
    const { name, base } = this.#branch;
    const recorder = this.#recorder;
    for (const note of leftOutNote(this.#branch)) recorder.note(note);
    const commit = (await this.isDelivered()) ? recorder.progress.branch?.commit : await this.#commit(plan, report);
    if (!commit) {
      recorder.note(`Nothing was changed, so the branch ${name} was not made.`);
      return this.#close();
    }
    const changes = await this.#repository.changes(base, commit);
    const diffstat = diffstatOf(changes);
    const handoffs = this.#project.handoffs(this.#run.conversation);
    const file = `workflows/${this.#run.id}/pull-request.md`;
    handoffs.save(file, descriptionOf(plan, report, diffstat, recorder.progress.verification));
    const description = handoffs.locate(file);
    const commands = await this.#commands(subjectOf(plan), description);
    recorder.log("committed", `${name}: ${changes.summary}`);
    const tidied = await this.#tidy();
    recorder.note(
      `The work is committed on the new branch ${name}. A description for a pull request is in ${description}`,
    );
    return {
      ...tidied,
      branch: { commit, description, commands },
      changes: { diffstat },
      filesChanged: namesIn(changes, this.#location.repo, this.#run.workspace),
    };
  }

  /** Takes stock of the work that is kept for a resume. */
  async #close(): Promise<Partial<Progress>> {
    if (!this.#isOpen) return {};
    return this.#runWorktree.close(this.#run.workspace, !isNeededBelow(this.#ledger, this.#run.id));
  }

  async #commit(plan: Plan, report: string): Promise<string | undefined> {
    const { name, tip } = this.#branch;
    const base = tip ?? this.#branch.base;
    const added = plan.followUps?.at(-1)?.text;
    const { path } = this.#location;
    if (!this.#worktree.exists()) throw new Error(`Its worktree, ${path}, was deleted with the work in it.`);
    const files = (await this.#worktree.changes()).files.filter((file) => !file.path.endsWith("/"));
    const tree = files.length > 0 ? await this.#repository.treeWith(base, path, files) : base;
    const isSame = (await this.#repository.changes(base, tree)).files.length === 0;
    const message = tip && added ? commitMessageOf({ ...plan, input: added }, "") : commitMessageOf(plan, report);
    const { commit, notes } = isSame ? { commit: tip, notes: [] } : await this.#repository.commit(tree, base, message);
    if (!commit) return undefined;
    for (const note of notes) this.#recorder.note(note);
    // First, so that a resume knows the branch for its own.
    this.#recorder.save({ branch: { hasWorktree: true, commit } });
    await this.#repository.create(name, commit, tip).catch((error) => {
      this.#recorder.save({ branch: { hasWorktree: true } });
      throw error;
    });
    return commit;
  }

  /** The worktree goes, unless it holds or carries something that the commit does not. */
  async #tidy(): Promise<Partial<Progress>> {
    const nested = (await this.#worktree.changes()).files.filter(({ path }) => path.endsWith("/"));
    if (nested.length > 0)
      this.#recorder.note(
        `Work in ${nested.map(({ path }) => path).join(", ")} belongs to another repository, so it is not on the branch. It is kept in ${this.#location.path}.`,
      );
    if (nested.length > 0 || isNeededBelow(this.#ledger, this.#run.id)) return this.#close();
    await this.#runWorktree.keepIgnoredFiles();
    const { worktree } = this.#recorder.progress;
    this.#recorder.save({ worktree: worktree && { ...worktree, mayBeAbsent: true } });
    await this.#worktree.discard();
    return { worktree: undefined };
  }

  async #commands(title: string, description: string): Promise<string[]> {
    const { name, from } = this.#branch;
    const remote = await this.#repository.remote(from);
    if (!remote) this.#recorder.note("The repository has no remote yet. Add one with: git remote add origin URL");
    const base = from ? ["--base", from] : [];
    return [
      ["git", "push", "-u", remote ?? "origin", name],
      ["gh", "pr", "create", "--head", name, ...base, "--title", title, "--body-file", description],
    ].map((words) => commandLine(words));
  }
}
