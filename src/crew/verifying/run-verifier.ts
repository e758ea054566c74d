import { resolve } from "node:path";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Run } from "../../ledger/run.ts";
import { accessOf, type RunSpec } from "../../ledger/spec.ts";
import type { Settings } from "../../settings/schema.ts";
import { messageOf } from "../../system/errors.ts";
import {
  type CheckMemory,
  type CheckRun,
  CheckRunner,
  type CheckSetting,
  runCommands,
} from "../../verify/check-runner.ts";
import { compared, standingOf, verify } from "../../verify/verdict.ts";
import { type ProjectCheck, unverified, type Verification } from "../../verify/verification.ts";
import { startingTree } from "../changes/run-changes.ts";
import type { CallApprover } from "../child/call-approver.ts";
import { namingPublications } from "../child/publication-recorder.ts";
import type { RunRecorder } from "../child/run-recorder.ts";
import type { ChildGuard } from "../child/runner.ts";
import type { Project } from "../project.ts";
import { shellOf } from "../sandboxing.ts";

const LOOKS = 3;

export interface Verified {
  readonly run: Run;
  readonly spec: RunSpec;
  readonly settings: Settings;
  readonly recorder: RunRecorder;
  readonly guard: ChildGuard;
  readonly approver: CallApprover;
}

/** By run. A workflow's steps share its memory, so that each tree is checked once between them. */
const memories = new Map<string, CheckMemory>();
/** The commands that the user did not approve, for all who share a memory. One "no" is not asked again. */
const refusals = new WeakMap<CheckMemory, Set<string>>();

/** Gives one subagent's or workflow's changes their verdict. */
export class RunVerifier {
  readonly #of: Verified;
  readonly #ledger: Ledger;
  readonly #project: Project;
  readonly #ended = new AbortController();
  readonly #signal: AbortSignal;
  #start?: { since: number; tree?: string; outsideGit?: CheckRun[]; fault?: string };
  #early?: Promise<unknown>;

  constructor(of: Verified, ledger: Ledger, project: Project, signal: AbortSignal) {
    this.#of = of;
    this.#ledger = ledger;
    this.#project = project;
    this.#signal = AbortSignal.any([signal, this.#ended.signal]);
  }

  /** Takes the starting tree, and checks it while the work goes on. */
  async begin(): Promise<void> {
    const { run, spec, settings, recorder } = this.#of;
    if (this.#start || !spec.verify) return;
    recorder.save({ verification: undefined });
    // A resumed or continued run answers for its earlier edits too. A worktree's ignored files are newer than its run.
    this.#start = { since: spec.worktree ? Date.now() : run.createdAt };
    if (this.#obstacle()) return;
    memories.set(run.id, memories.get(run.parentId ?? "") ?? new Map());
    // The user is asked when there is work to check, and not while they may still be reading the task.
    const mayRun = settings.approvals !== "ask" && !spec.inExtension;
    const setting = this.#setting();
    try {
      const runner = await CheckRunner.open(setting);
      const { tree } = await startingTree(this.#ledger, run.id, this.#project.env);
      this.#start.tree = tree;
      if (mayRun) this.#early = runner.run(tree).catch(() => {});
    } catch (error) {
      this.#start.fault = messageOf(error);
      if (mayRun) this.#start.outsideGit = await runCommands(setting).catch(() => undefined);
    }
  }

  get startingTree(): string | undefined {
    return this.#start?.tree;
  }

  /** The verdict on the files as they are now, as `qualified` leaves it. Nothing where the run is not to be verified. */
  async verify(qualified = (found: Verification) => found): Promise<Verification | undefined> {
    const { spec, recorder } = this.#of;
    if (!spec.verify || !this.#start) return undefined;
    const { checks } = spec.verify;
    const obstacle = this.#obstacle();
    if (obstacle) return qualified(unverified(obstacle, checks));
    recorder.save({ activity: `checking: ${checks.map(({ command }) => command).join(", ")}` });
    const found = await this.#judge(checks).catch((error) => {
      this.#signal.throwIfAborted();
      return unverified(`The checks could not be run. ${messageOf(error)}`, checks);
    });
    const verification = qualified(found);
    recorder.log("check", [verification.verdict, verification.reason].filter(Boolean).join(": "));
    return verification;
  }

  async end(): Promise<void> {
    this.#ended.abort();
    await this.#early;
    memories.delete(this.#of.run.id);
  }

  #obstacle(): string | undefined {
    const { spec, settings } = this.#of;
    if (spec.verify?.checks.length === 0)
      return spec.verify.isOff
        ? "The checks are turned off."
        : "There is no check. Name one with --check, or under checks in crew.yaml.";
    if (spec.planMode) return "Checks cannot run in plan mode.";
    return settings.backend === "remote"
      ? "Checks need the files on this machine, and the backend is remote."
      : undefined;
  }

  async #judge(checks: ProjectCheck[]): Promise<Verification> {
    const { since = 0, tree: start, outsideGit = [], fault } = this.#start ?? {};
    const isPart = this.#of.spec.verify?.isPart;
    const setting = this.#setting();
    if (!start) {
      const after = await runCommands(setting);
      const standing = standingOf(compared(checks, outsideGit, after), outsideGit, after, isPart);
      if (standing.verdict !== "verified") return { ...standing, tree: null };
      return unverified(`The checks pass, but the original tests could not be run. ${fault}`, standing.checks);
    }
    const runner = await CheckRunner.open(setting);
    let tree = await runner.currentTree();
    for (let look = 0; look < LOOKS; look++) {
      const verification = await verify(runner, checks, { start, tree, since, isPart });
      tree = await runner.currentTree();
      if (tree === verification.tree || verification.verdict === "failed") return verification;
    }
    return unverified("The files kept changing while they were checked.", checks, tree);
  }

  #setting(): CheckSetting {
    const { run, spec, settings, guard, recorder } = this.#of;
    const setting = checkSetting(run.id, spec, settings, this.#project, this.#signal);
    const shell = namingPublications(setting.shell, guard, recorder, run.id);
    let permission: Promise<void> | undefined;
    return { ...setting, shell, permit: () => (permission ??= this.#permit(spec.verify?.checks ?? [], setting)) };
  }

  /** A detected check is the repository's own code, so it is held to all that a builder's command is. */
  async #permit(checks: ProjectCheck[], { cwd, memory }: CheckSetting): Promise<void> {
    const { run, spec, settings, guard, approver } = this.#of;
    const refused = refusals.get(memory) ?? new Set();
    refusals.set(memory, refused);
    const { prepare } = settings.worktrees;
    for (const { command, source } of [...(prepare ? [{ command: prepare, source: "settings" }] : []), ...checks]) {
      const call = { name: "run_commands", input: { commands: [command] }, description: command };
      if (source === "detected") {
        const { refusal } = await guard.screen(call, {
          runId: run.id,
          cwd,
          access: accessOf(spec),
          worktree: spec.worktree,
        });
        if (refusal) throw new Error(`${command} was refused: ${refusal}`);
      }
      const ask = () => (source === "detected" ? approver.objectionToChange(call) : approver.objectionToLook(call));
      if (refused.has(command) || (await ask())) {
        refused.add(command);
        throw new Error(`This command was not approved: ${command}`);
      }
    }
  }
}

/** How the checks of `spec` run, with the memory of the run `runId`. */
export function checkSetting(
  runId: string,
  spec: RunSpec,
  settings: Settings,
  project: Project,
  signal: AbortSignal,
): CheckSetting {
  const { checks = [], folder = "" } = spec.verify ?? {};
  return {
    cwd: resolve(spec.cwd, folder),
    commands: checks.map(({ command }) => command),
    timeoutSeconds: spec.commandTimeoutSeconds ?? settings.commandTimeoutSeconds,
    worktrees: settings.worktrees,
    scratch: project.worktrees,
    shell: shellOf(project, { runId, spec, settings }),
    env: project.env,
    signal,
    memory: memories.get(runId) ?? new Map(),
  };
}
