import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Progress, type Run, type WorktreeState } from "../../ledger/run.ts";
import type { RunSpec } from "../../ledger/spec.ts";
import type { Settings } from "../../settings/schema.ts";
import { runShell } from "../../shell/run-shell.ts";
import type { Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { pathWithin } from "../../system/path-within.ts";
import { environmentIn } from "../../worktree/command-environment.ts";
import { assignPort } from "../../worktree/port.ts";
import { repositoryRoot, Worktree, type WorktreeChanges } from "../../worktree/worktree.ts";
import type { PermitCommand } from "../child/approvals.ts";
import type { RunRecorder } from "../child/run-recorder.ts";
import type { Project } from "../project.ts";
import { describeKept, withKeptNote } from "./kept.ts";
import { asLost, isLost, LOST } from "./lost.ts";
import { sparesFor } from "./spare-folders.ts";

export const PREPARE_SECONDS = 900;
const NAMED = 5;
/** How a note begins that is the same for every worktree of a checkout. */
export const LEFT_OUT = "Large untracked files were left out of worktrees";

/** Gives a planned run a worktree, and moves its folder there. Nothing is made yet. */
export async function isolated(id: string, spec: RunSpec, { env, worktrees }: Project): Promise<RunSpec> {
  const cwd = realpathSync(spec.cwd);
  const repo = await repositoryRoot(cwd, env);
  if (spec.worktree && pathWithin(spec.worktree.path, repo) === undefined)
    throw new Error(`You work in a worktree, so a subagent's must be made from within it: ${spec.worktree.path}`);
  mkdirSync(worktrees, { recursive: true, mode: 0o700 });
  const path = join(realpathSync(worktrees), id);
  const origin = spec.worktree?.origin ?? spec.worktree?.repo;
  return { ...spec, cwd: join(path, pathWithin(repo, cwd) ?? ""), worktree: { id, repo, origin, path } };
}

/** The worktree that was made for the run. One that it only shares with an ancestor does not count. */
export function worktreeOf(ledger: Ledger, runId: string, env: Environment): Worktree | undefined {
  const place = ledger.runs.spec(runId).worktree;
  return place?.id === runId
    ? new Worktree({ ...place, spares: sparesFor(ledger, runId, place.path) }, env)
    : undefined;
}

/** Whether a descendant still works in the run's worktree, or has work of its own to merge into it. */
export function isNeededBelow(ledger: Ledger, runId: string): boolean {
  return ledger.runs
    .childrenOf(runId)
    .some((run) => isActive(run.status) || isUnmerged(run) || isNeededBelow(ledger, run.id));
}

/** The runs below this one, at any depth, that have unmerged work. */
export function unmergedBelow(ledger: Ledger, runId: string): string[] {
  return ledger.runs
    .childrenOf(runId)
    .flatMap((run) => [...(isUnmerged(run) ? [run.id] : []), ...unmergedBelow(ledger, run.id)]);
}

export function isUnmerged({ progress }: Run): boolean {
  return progress.worktree?.state === "unmerged";
}

/** Whether it is a try that lost, and still has its worktree. */
export function isUnchosen({ progress }: Run): boolean {
  return progress.worktree?.state === "unchosen";
}

export function diffstatOf({ files, summary }: WorktreeChanges): string[] {
  const lines = files.map(({ path, from, status, added, removed, binary }) => {
    const size = binary ? "binary" : `+${added} -${removed}`;
    return `${from ? `${from} => ` : ""}${path} | ${size}${status === "added" || status === "deleted" ? ` (${status})` : ""}`;
  });
  return [summary, ...lines];
}

/** The changed files as a result names them: as they lie in the checkout, from the workspace. */
export function namesIn({ files }: WorktreeChanges, repo: string, workspace: string): string[] {
  const paths = files.flatMap(({ from, path }) => (from ? [from, path] : path)).map((path) => join(repo, path));
  return paths.map((path) => pathWithin(workspace, path) ?? path);
}

/** A child's own worktree while the child lives. */
export class RunWorktree {
  readonly #worktree: Worktree;
  readonly #spec: RunSpec;
  readonly #recorder: RunRecorder;
  readonly #project: Project;
  readonly #permit: PermitCommand;
  #isOpen = false;
  #losses = 0;

  constructor(worktree: Worktree, spec: RunSpec, recorder: RunRecorder, project: Project, permit: PermitCommand) {
    this.#worktree = worktree;
    this.#spec = spec;
    this.#recorder = recorder;
    this.#project = project;
    this.#permit = permit;
  }

  get isLost(): boolean {
    return isLost(this.#recorder.progress.worktree);
  }

  /** A worktree that was deleted is made again, once. `onLoss` hears where the remains of its work are. */
  async open(
    { prepare, ...ignoredFiles }: Settings["worktrees"],
    signal: AbortSignal,
    onLoss?: (remains: { folder?: string; commit?: string }) => void,
  ): Promise<void> {
    if (this.isLost) {
      if (this.#losses++ > 0) throw new Error("Its worktree was deleted a second time, with its work.");
      const remains = await this.#worktree.clearLost();
      onLoss?.(remains);
      this.#recorder.note("Its worktree was deleted with its work, so it was given a new one and told to redo that.");
    } else if (this.#isOpen) return;
    const { cwd, worktree: { path = "" } = {} } = this.#spec;
    const wasPrepared = this.#recorder.progress.worktree?.prepared;
    this.#recorder.save({
      activity: "making its worktree",
      worktree: { path, state: "unmerged", prepared: wasPrepared, mayBeAbsent: !this.#worktree.exists() },
    });
    const { fresh } = await this.#worktree.open(ignoredFiles);
    this.#recorder.save({ worktree: { path, state: "unmerged", prepared: fresh ? undefined : wasPrepared } });
    // Git does not carry a folder that is empty or ignored.
    mkdirSync(cwd, { recursive: true });
    await assignPort(path);
    if (fresh) this.#noteLeftOut();
    if (prepare && !this.#spec.planMode && (fresh || !wasPrepared)) {
      this.#recorder.save({ activity: `preparing: ${prepare}`, worktree: { path, state: "unmerged" } });
      await this.#permit(prepare);
      const { shell } = this.#project;
      const env = await environmentIn(this.#spec.worktree, this.#project.env);
      const failure = await runShell(shell, prepare, { cwd: path, env, timeoutSeconds: PREPARE_SECONDS, signal });
      if (failure) throw new Error(`worktrees.prepare failed: ${prepare}\n${failure}`);
      await this.#worktree.notePrepared();
      this.#recorder.save({ worktree: { path, state: "unmerged", prepared: true } });
    }
    this.#isOpen = true;
  }

  #noteLeftOut(): void {
    const names = this.#worktree.leftOut();
    if (names.length === 0) return;
    const rest = names.length > NAMED ? ` and ${names.length - NAMED} more` : "";
    this.#recorder.note(
      `${LEFT_OUT}: ${names.slice(0, NAMED).join(", ")}${rest}. To provide them, list them under worktrees.link in crew.yaml.`,
    );
  }

  /** Copies out the ignored files that were made in it, and names them in a note. */
  async keepIgnoredFiles(): Promise<void> {
    const kept = await this.#worktree.keepIgnoredFiles();
    if (kept) this.#recorder.save({ notes: withKeptNote(this.#recorder.progress.notes, describeKept(kept)) });
  }

  /** Takes stock of the child's work, and removes the worktree where there is none. It never rejects. */
  async close(workspace: string, mayRemove: boolean): Promise<Partial<Progress>> {
    this.#isOpen = false;
    const { path = "", repo = "" } = this.#spec.worktree ?? {};
    if (this.isLost) {
      this.#recorder.note(LOST);
      return asLost(path);
    }
    try {
      const worktree: WorktreeState = {
        ...this.#recorder.progress.worktree,
        path,
        state: "unmerged",
        mayBeAbsent: !this.#worktree.exists(),
      };
      await this.keepIgnoredFiles();
      const changes = await this.#worktree.changes();
      if (changes.files.length === 0 && mayRemove) {
        this.#recorder.save({ worktree: { ...worktree, mayBeAbsent: true } });
        if (await this.#worktree.removeIfUnchanged()) return { worktree: undefined, filesChanged: [] };
      }
      return {
        worktree: { ...worktree, diffstat: diffstatOf(changes) },
        filesChanged: namesIn(changes, repo, workspace),
      };
    } catch (error) {
      this.#recorder.note(`Its worktree could not be read, and is kept: ${messageOf(error)}`);
      return {};
    }
  }
}
