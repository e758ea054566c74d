import { existsSync, readdirSync } from "node:fs";
import { userCaller } from "../crew/caller.ts";
import { type Undo, undoneOnes, undoRun } from "../crew/changes/undo-run.ts";
import { hasLeftovers } from "../crew/child/background.ts";
import { briefing } from "../crew/child/briefing.ts";
import type { Crew } from "../crew/crew.ts";
import { isActiveRun } from "../crew/find-run.ts";
import { decide, orderStop, pendingApprovals } from "../crew/host/orders.ts";
import { checkedMessage, keepForLaterSteps, orderMessage } from "../crew/host/user-message.ts";
import { type Cleaned, clean } from "../crew/worktrees/clean.ts";
import { discardRun, type Merge, type MergeOptions, mergeRun } from "../crew/worktrees/merging.ts";
import { isUnmerged } from "../crew/worktrees/run-worktree.ts";
import type { Run } from "../ledger/run.ts";
import type { Limits } from "../settings/schema.ts";
import { SpentError } from "../system/errors.ts";
import { amendResultsAbove } from "../workflow/run/unmerged-work.ts";
import type { Launcher } from "./launcher.ts";
import { onlyTheUserCan } from "./only-user.ts";
import type { ProjectOptions } from "./project.ts";
import { describeRefusal } from "./reading/next-step.ts";
import { RunReader, type Scope } from "./reading/run-reader.ts";

const STOPPED = "The user stopped it.";
/** How long a run's process gets to obey a stop. */
export const STOP_PATIENCE_MS = 20_000;

export interface Sent {
  /** As it was before. */
  run: Run;
  /** `continued`: it had ended, and now works in this process. */
  outcome: "sent" | "answered" | "continued";
}

/** For a run that has ended. */
interface SendOptions {
  limits?: Partial<Limits>;
  detach?: boolean;
}

/** All that the user can do to runs. Each verb is refused where an agent started this process. */
export class RunControl extends RunReader {
  readonly #sessionCrew?: Crew;
  #launcher?: Promise<Launcher>;

  /** `sessionCrew` is for `/crew`, which runs inside Cline, and which only the user can type. */
  constructor(options: ProjectOptions, scope: Scope, sessionCrew?: Crew) {
    super(options, scope, sessionCrew?.ledger);
    this.#sessionCrew = sessionCrew;
  }

  /** Starts runs in this process. Each has a budget, so an agent that could start one would escape its own. */
  launcher(): Promise<Launcher> {
    this.#permit("use crew run, or start runs from a program (an agent has run_workflow and start_subagent)");
    this.#launcher ??= import("./launcher.ts").then(({ Launcher }) => new Launcher(this.ledger, this.options));
    return this.#launcher;
  }

  /** Orders the stop, and returns the runs as they were. Of an ended run, it ends what that left running. */
  stop(names: readonly string[], reason = STOPPED): Run[] {
    this.#permit("stop a run (an agent has stop_subagent)");
    const runs = names.map((name) => this.find(name));
    this.ledger.transaction(() => {
      for (const { id } of runs) orderStop(this.ledger, id, reason);
    });
    return runs;
  }

  /** Whoever stops everything wants no more spent, so nothing resumes by itself and no result wakes a parent. */
  stopAll(): Run[] {
    this.#permit("stop a run (an agent has stop_subagent)");
    const { ledger, scope } = this;
    return ledger.transaction(() => {
      const here = this.notable();
      const resuming = [...new Set(here.map((run) => run.conversation))].flatMap((id) => ledger.runs.toAutoResume(id));
      const active = [...here.filter(isActiveRun), ...resuming.filter((run) => this.isHere(run))];
      for (const id of new Set([scope, ...active].flatMap(({ conversation }) => conversation ?? [])))
        ledger.notices.mute(id);
      return this.stop([...active, ...here.filter(hasLeftovers)].map(({ id }) => id));
    });
  }

  /** Takes back the jobs that ended runs have left with the workers: of the runs named, or else of all here. */
  async stopJobs(names: readonly string[]): Promise<{ run: Run; jobs: number }[]> {
    this.#permit("stop a run (an agent has stop_subagent)");
    const named = names.map((name) => this.find(name).id);
    const runs = this.#sentRuns()
      .flatMap((id) => this.ledger.runs.find(id) ?? [])
      .filter((run) => (names.length > 0 ? named.includes(run.id) : this.isHere(run)));
    const stop = async (run: Run) => ({
      run,
      jobs: await (await import("./sent-runs.ts")).takeJobsBack(this.ledger, run, this.options),
    });
    return (await Promise.all(runs.map(stop))).filter(({ jobs }) => jobs > 0);
  }

  /** Steers an active run, or answers its question. */
  steer(name: string, text: string): Sent {
    this.#permit("send a message to a run (an agent has message_subagent)");
    const run = this.find(name);
    if (!isActiveRun(run) && this.summary(run).kind === "workflow")
      throw new Error(`${run.id} has ended. To take it further: crew run --continue ${run.id} "TEXT"`);
    orderMessage(this.ledger, run.id, text);
    return { run, outcome: run.progress.request?.kind === "question" ? "answered" : "sent" };
  }

  /** As `steer`, but a run that has ended goes on. It has no process to read a message, so this one hosts it. */
  async send(name: string, text: string, { limits = {}, detach = false }: SendOptions = {}): Promise<Sent> {
    this.#permit("send a message to a run (an agent has message_subagent)");
    const message = checkedMessage(text);
    const run = this.find(name);
    const { kind, planMode } = this.ledger.runs.spec(run.id);
    if (isActiveRun(run) && Object.keys(limits).length > 0)
      throw new Error(`${run.id} is still at work, and its limits can be changed only once it has ended.`);
    if (isActiveRun(run) || (this.#sessionCrew && !this.isHere(run))) return this.steer(run.id, text);
    const crew = this.#sessionCrew ?? (await this.launcher()).crewOf(run);
    const isFollowUp = kind === "workflow";
    const input = {
      prompt: isFollowUp ? message : briefing.fromUser(message),
      isFollowUp,
      notifyParent: false,
      // Only Cline's session leaves it a process of its own. Elsewhere the user is here to follow it.
      detach: this.#sessionCrew ? undefined : detach,
    };
    const keep = () => {
      if (isFollowUp) return;
      keepForLaterSteps(crew.ledger, run, message);
      crew.ledger.runs.log(run.id, "message", message);
    };
    crew.message(run.id, { ...input, ...limits }, { ...userCaller(run.conversation), planMode }, keep);
    await crew.detacher.started(run.id);
    return { run, outcome: "continued" };
  }

  /** Moves a run that this has set to work to a process of its own. */
  async detach(runId: string): Promise<void> {
    await (await this.launcher()).detach(runId);
  }

  /**
   * Sets an ended run to work in a process of its own, so that the caller may go away. Without `text` it takes up what
   * it left unfinished, and a step does so by way of its workflow.
   */
  async goOn(id: string, { text, limits }: { text?: string; limits?: Partial<Limits> }): Promise<Run> {
    const { label, next, workspace } = this.summary(this.get(id));
    const runId = text === undefined ? next?.runId : id;
    if (!runId) throw new Error(`${label} has completed or is at work, so there is nothing to resume.`);
    // It goes on under its own workspace's settings, and under no limit that was chosen for an earlier launch.
    const there = new RunControl({ ...this.options, workspace, cwd: workspace }, { workspace });
    try {
      if (this.ledger.runs.spec(runId).kind !== "workflow")
        return (await there.send(runId, text ?? "Go on.", { limits, detach: true })).run;
      const followUp = text === undefined ? undefined : checkedMessage(text);
      return (await (await there.launcher()).resume(runId, { limits }, { followUp, detach: true })).run;
    } catch (error) {
      throw error instanceof SpentError ? new SpentError(describeRefusal(error.message)) : error;
    } finally {
      await there.close();
    }
  }

  /** `target` is a request's id or a run's name. Without one, exactly one call must be waiting here. */
  decide(verdict: "approve" | "deny", target?: string, comment?: string): string {
    this.#permit(`${verdict} a call`);
    if (this.isEmpty) throw new Error("No call is waiting.");
    return decide(this.ledger, verdict, target, (run) => this.isHere(run), comment);
  }

  /** Answers the very call that the user saw, and no later one of its run. */
  decideCall(verdict: "approve" | "deny", runId: string, requestId: string, comment?: string): void {
    this.#permit(`${verdict} a call`);
    this.ledger.transaction(() => {
      if (!pendingApprovals(this.ledger).some(({ run, request }) => run.id === runId && request.id === requestId))
        throw new Error("That call is no longer waiting.");
      decide(this.ledger, verdict, requestId, () => false, comment);
    });
  }

  async merge(name?: string, options?: MergeOptions): Promise<{ run: Run; merge: Merge }> {
    this.#permit("merge this way (an agent has merge_subagent)");
    if (!name) await this.takeStock();
    const run = this.findWork(name);
    const merge = await mergeRun(this.ledger, run.id, this.options.env, options);
    await amendResultsAbove(this.ledger, run.id, this.options.env);
    return { run, merge };
  }

  /** Without a name, the latest run here whose changes are in the files, or with `redo` the one last undone. */
  async undo(name?: string, redo = false): Promise<{ run: Run; undo: Undo }> {
    this.#permit("undo a run");
    const fits = (run: Run) => (run.progress.changes?.undone ?? false) === redo;
    const none = redo ? "No run here has been undone." : "No run here has changes to undo.";
    const run = name
      ? this.findBy(name, [(run) => !run.parentId, fits])
      : await (redo ? this.latestChanging(undoneOnes(this.notable()), none) : this.latestRootChanging(fits, none));
    const undo = await undoRun(this.ledger, run.id, this.options.env, redo);
    return { run: this.get(run.id), undo };
  }

  /** The ended runs here with unmerged work, each before the run on whose worktree it rests. */
  discardable(): Run[] {
    this.#permit("discard a subagent's work");
    return this.notable()
      .filter((run) => isUnmerged(run) && !isActiveRun(run))
      .reverse();
  }

  async discard(name: string): Promise<Run> {
    this.#permit("discard a subagent's work");
    const run = this.findWork(name);
    await discardRun(this.ledger, run.id, this.options.env);
    await amendResultsAbove(this.ledger, run.id, this.options.env);
    return run;
  }

  /** Removes the conversations that have been idle for `idleMs`. */
  async clean(idleMs: number, dryRun: boolean): Promise<Cleaned & { ledgerBytes: number }> {
    // What a conversation has spent goes with its runs, so an agent could renew its own budget.
    if (!dryRun) this.#permit("remove runs");
    const { paths, env } = this.options;
    const cleaning = { handoffRoot: paths.handoffs, worktrees: paths.worktrees, env, idleMs, dryRun };
    const cleaned = await clean(this.ledger, cleaning);
    const sent = dryRun ? [] : this.#sentRuns();
    if (sent.length > 0)
      await (await import("./sent-runs.ts")).removeLeftRefs(this.ledger, sent, this.options).catch(this.options.log);
    return { ...cleaned, ledgerBytes: dryRun ? 0 : this.ledger.shrink() };
  }

  /** Interrupts the runs that this has set to work. They can be resumed. */
  async stopHosting(): Promise<void> {
    await (await this.#launcher)?.dispose();
  }

  override async close(): Promise<void> {
    await this.stopHosting().finally(() => super.close());
  }

  /** The runs that may have left something with the workers. */
  #sentRuns(): string[] {
    const { sentRuns } = this.options.paths;
    return existsSync(sentRuns) ? readdirSync(sentRuns) : [];
  }

  #permit(deed: string): void {
    if (!this.#sessionCrew) onlyTheUserCan(deed, this.options.env);
  }
}
