import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { diffstatOfRun, patchOfRun } from "../../crew/changes/run-changes.ts";
import { latestWithChanges } from "../../crew/changes/undo-run.ts";
import { costOf } from "../../crew/delivery/report.ts";
import { findRun, isActiveRun, labelOf, pickRun } from "../../crew/find-run.ts";
import { type Approval, pendingApprovals } from "../../crew/host/orders.ts";
import { fullId } from "../../crew/run-id.ts";
import { branchOf } from "../../crew/worktrees/delivered.ts";
import { followMove } from "../../crew/worktrees/moved.ts";
import { isUnmerged, unmergedBelow } from "../../crew/worktrees/run-worktree.ts";
import { takeStock } from "../../crew/worktrees/take-stock.ts";
import { Ledger } from "../../ledger/ledger.ts";
import type { Steps } from "../../ledger/plan.ts";
import type { Request, Run } from "../../ledger/run.ts";
import type { RunEvent } from "../../ledger/runs.ts";
import { FOUND_AT_MOST } from "../../ledger/search.ts";
import { UnwritableError } from "../../system/errors.ts";
import { pathWithin } from "../../system/path-within.ts";
import { stepStates } from "../../workflow/run/outline.ts";
import { Notifier } from "../notify/notifier.ts";
import type { ProjectOptions } from "../project.ts";
import { type TranscriptLine, transcriptLinesOf } from "./lines.ts";
import { type Review, reviewOf } from "./review.ts";
import { nextStepFor, type RunSummary, summaryOf } from "./summary.ts";
import { type TreeRow, treeOf } from "./tree.ts";

export const POLL_MS = 50;

/** Which runs count as "here": those of a conversation, of a workspace, or else all. An id reaches any run. */
export interface Scope {
  conversation?: string;
  workspace?: string;
}

/** With what its run waits for now, where it is the start of a wait. */
export type News = RunEvent & { request?: Request };

/** Reads the runs of every process. Anyone may, an agent too. */
export class RunReader {
  readonly options: ProjectOptions;
  readonly scope: Scope;
  #ledger?: Ledger;
  #notifier?: Notifier;

  /** Without `ledger`, it opens one when it first needs to. */
  constructor(options: ProjectOptions, scope: Scope, ledger?: Ledger) {
    this.options = options;
    this.scope = scope;
    this.#ledger = ledger;
  }

  protected get ledger(): Ledger {
    if (!this.#ledger) {
      this.#ledger = new Ledger(this.options.paths, this.options.waitForLedger);
      this.#notifier = Notifier.of(this.#ledger, this.options);
      this.refresh();
      followMove(this.#ledger, this.options.workspace);
    }
    return this.#ledger;
  }

  /** Whether nothing has ever run. Asking makes no file. */
  get isEmpty(): boolean {
    return !existsSync(this.options.paths.ledger);
  }

  /** Marks the runs of dead processes as interrupted. A reader that stays open calls it before each look. */
  refresh(): void {
    this.#ledger?.recover();
  }

  /** Asks git about the runs here that read as unmerged, and may not be. */
  async takeStock(): Promise<void> {
    if (!this.isEmpty) await takeStock(this.ledger, this.recent(Date.now()), this.options.env);
  }

  isHere(run: Pick<Run, "workspace"> & Scope): boolean {
    const { conversation, workspace } = this.scope;
    if (conversation) return run.conversation === conversation;
    return !workspace || pathWithin(workspace, run.workspace) !== undefined;
  }

  /** Oldest first, as is every list. It reads the whole history, which `notable` does not. */
  here(): Run[] {
    const { conversation, workspace } = this.scope;
    if (this.isEmpty) return [];
    const { runs } = this.ledger;
    if (conversation) return runs.inConversation(conversation);
    return runs.inWorkspace(workspace);
  }

  /** The runs here that a command may be about: the latest, the unsettled, and those that `name` may mean. */
  notable(name?: string): Run[] {
    if (this.isEmpty || this.scope.conversation) return this.here();
    const { runs, search } = this.ledger;
    const found = search.notable(this.scope.workspace, name && labelOf(name));
    const ids = new Set(found.map(({ id }) => id));
    const byId = name ? runs.withIdStarting(fullId(name), FOUND_AT_MOST) : [];
    const more = byId.filter((run) => !ids.has(run.id) && this.isHere(run));
    return [...found, ...more].sort((a, b) => a.createdAt - b.createdAt);
  }

  active(): Run[] {
    return this.ledger.runs.active().filter((run) => this.isHere(run));
  }

  /** The approvals that nobody has answered yet, in any workspace. */
  approvals(): Approval[] {
    return pendingApprovals(this.ledger);
  }

  /** What went wrong when the user was to be notified of the run. */
  notifyFaults(id: string): string[] {
    return this.ledger.history.deeds(id).flatMap(({ type, detail }) => (type === "notify" ? detail : []));
  }

  /** The runs that are active, hold unmerged work or changed since `time`, with their workflows and parents. */
  recent(time: number): Run[] {
    if (this.isEmpty) return [];
    const all = this.ledger.runs;
    const runs = new Map(
      this.ledger.search.activeOrChangedSince(time, this.scope.workspace).map((run) => [run.id, run]),
    );
    for (const { parentId } of runs.values())
      if (parentId && !runs.has(parentId)) for (const run of all.lineage(parentId)) runs.set(run.id, run);
    return [...runs.values()].sort((a, b) => a.createdAt - b.createdAt);
  }

  get(id: string): Run {
    return this.ledger.runs.get(id);
  }

  /** The run with this id, label or start of an id. `prefer` settles a label that several share. */
  find(name: string, prefer = isActiveRun): Run {
    return this.findBy(name, [prefer]);
  }

  /** Without a name, only one run here may have unmerged work. */
  findWork(name?: string): Run {
    if (name) return this.find(name, isUnmerged);
    const here = this.notable();
    // The user should hear what became of the work that they expect.
    const lost = here.some(isUnmerged) ? undefined : here.findLast(({ progress }) => progress.worktree);
    if (lost?.progress.worktree?.state === "lost") return lost;
    return pickRun(here.filter(isUnmerged), undefined, "unmerged work");
  }

  /** Without a name, the one run here with unmerged work, or where none has any, the latest that changed files. */
  async findChanges(name?: string): Promise<Run> {
    await this.takeStock();
    if (name) return this.findBy(name, [isUnmerged, (run) => !run.parentId]);
    if (this.notable().some(isUnmerged)) return this.findWork();
    return this.latestRootChanging(() => true, "There is no unmerged work here, and no run has changed files.");
  }

  protected findBy(name: string, preferences: ((run: Run) => boolean)[]): Run {
    return this.ledger.runs.find(name) ?? findRun(this.ledger, this.notable(name), name, { preferences });
  }

  /** The top-level run here that `fits` and last changed files. It looks further back only while it finds none. */
  protected async latestRootChanging(fits: (run: Run) => boolean, otherwise: string): Promise<Run> {
    const seen = new Set<string>();
    for (let count = FOUND_AT_MOST; !this.isEmpty; count *= 4) {
      const { ledger, scope } = this;
      const { runs, hasMore } = scope.conversation
        ? { runs: this.here(), hasMore: false }
        : ledger.search.changing(count, scope.workspace);
      const roots = runs
        .map((run) => ledger.runs.lineage(run.parentId).at(-1) ?? run)
        .filter((root) => !seen.has(root.id) && seen.add(root.id) && this.isHere(root) && fits(root));
      const run = await latestWithChanges(ledger, roots, this.options.env);
      if (run) return run;
      if (!hasMore) break;
    }
    throw new Error(otherwise);
  }

  protected async latestChanging(runs: Run[], otherwise: string): Promise<Run> {
    const run = runs.length > 0 && (await latestWithChanges(this.ledger, runs, this.options.env));
    if (!run) throw new Error(otherwise);
    return run;
  }

  unmergedBelow(id: string): string[] {
    return unmergedBelow(this.ledger, id);
  }

  /** The run, its children, and its further descendants that are active. */
  family(id: string): Run[] {
    const { runs } = this.ledger;
    const further = runs.active().filter((run) => run.id !== id && run.parentId !== id && this.isUnder(run.id, id));
    return [runs.get(id), ...runs.childrenOf(id), ...further];
  }

  /** A run counts as under itself. */
  isUnder(id: string, ancestorId: string): boolean {
    return this.ledger.runs.lineage(id).some((run) => run.id === ancestorId);
  }

  summary(run: Run): RunSummary {
    return summaryOf(this.ledger, run);
  }

  tree(runs: readonly Run[], room: number): TreeRow[] {
    return treeOf(this.ledger, runs, room);
  }

  /** The transcript after its first `skip` messages, and how many it has in all. */
  transcript({ id, progress, workspace }: Run, skip = 0): { lines: TranscriptLine[]; messages: number } {
    const fresh = this.ledger.runs.transcript(id, skip);
    return { lines: transcriptLinesOf(fresh, progress.worktree?.path ?? workspace), messages: skip + fresh.length };
  }

  /** Each call of the result gives the events since the last: all of them, or those of one run and its children. */
  follow(from: "start" | "now", runId?: string): () => News[] {
    const { runs } = this.ledger;
    let last = from === "now" ? runs.lastEventId() : 0;
    return () => {
      const events = runs.eventsAfter(last, runId);
      last = events.at(-1)?.id ?? last;
      return events.map((it) => (it.type === "waiting" ? { ...it, request: this.get(it.runId).progress.request } : it));
    };
  }

  /** The run once it has ended, or as it stands when `signal` aborts. */
  async ended(id: string, signal?: AbortSignal): Promise<Run> {
    for (; isActiveRun(this.get(id)) && !signal?.aborted; this.refresh()) {
      const fault = this.ledger.unrecorded.get(id);
      if (fault)
        throw new UnwritableError(
          `${fault.message}\n${id} was interrupted. To go on: ${nextStepFor(this.ledger, this.get(id)).command}`,
        );
      await sleep(POLL_MS);
    }
    return this.get(id);
  }

  /** `crew run --json` prints this, so a field may be added but not changed. */
  workflowResult(run: Run) {
    const { ledger } = this;
    const { text, data, reason, filesChanged, notes, elapsedMs } = run.progress;
    const steps = stepStates(ledger, run.id).map(({ waitsFor: needs, ...step }) => ({
      ...step,
      needs,
      results: ledger.workflows
        .jobs(run.id, step.name, step.round)
        .map(({ item, state, childId, result, error, attempts }) => ({
          item,
          state,
          sessionId: childId,
          ...result,
          error,
          attempts: attempts?.ranking,
        })),
    }));
    return {
      verification: run.progress.verification,
      status: run.status,
      text,
      data,
      sessionId: run.id,
      workflow: run.label,
      [run.status === "failed" ? "error" : "reason"]: reason,
      tokens: run.usage.tokens,
      cost: costOf(run),
      seconds: Math.round(elapsedMs / 100) / 10,
      filesChanged,
      diffstat: run.progress.changes?.diffstat ?? [],
      publications: run.progress.publications ?? [],
      unmerged: unmergedBelow(ledger, run.id),
      branch: branchOf(ledger, run),
      notes,
      steps,
    };
  }

  /** It throws for a run that is no workflow. */
  stepsOf({ id }: Run): Steps {
    return this.ledger.workflows.plan(id).steps;
  }

  review(run: Run): Review {
    return reviewOf(this.ledger, run);
  }

  diff(id: string): Promise<string> {
    return patchOfRun(this.ledger, id, this.options.env);
  }

  diffstat(id: string): Promise<string[]> {
    return diffstatOfRun(this.ledger, id, this.options.env);
  }

  /** What the page shows. Its code loads on demand. */
  async boards(workspace = this.scope.workspace) {
    const { BoardReader } = await import("../board/board-reader.ts");
    return new BoardReader(this.ledger, { ...this.options, workspace });
  }

  /** What a report is about: a conversation by its id, a run by its name, or else the latest conversation here. */
  subject(name?: string): { conversation: string; runId?: string; workspace: string } {
    const conversation = name ?? this.ledger.history.conversations(1, this.scope.workspace)[0]?.id;
    if (conversation === undefined) throw new Error("Nothing has run here yet, so there is nothing to report.");
    const [first] = this.ledger.runs.inConversation(conversation);
    if (first) return { conversation, workspace: first.workspace };
    const run = this.find(conversation);
    return { conversation: run.conversation, runId: run.id, workspace: run.workspace };
  }

  async close(): Promise<void> {
    await this.#notifier?.idle();
    this.#ledger?.close();
  }
}
