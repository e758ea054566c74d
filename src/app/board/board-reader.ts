import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { hasLandedChanges, patchOfRun } from "../../crew/changes/run-changes.ts";
import { describePublications } from "../../crew/delivery/publications.ts";
import { type Approval, detachedQuestions, pendingApprovals } from "../../crew/host/orders.ts";
import { isUnchosen, isUnmerged } from "../../crew/worktrees/run-worktree.ts";
import { GuardLog, type LogEntry } from "../../guard/log.ts";
import { HandoffStore } from "../../handoff/store.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Run } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";
import { attempt } from "../../system/attempt.ts";
import { sha256 } from "../../system/builtin.ts";
import { isMissing, messageOf } from "../../system/errors.ts";
import { plain } from "../../text/plain.ts";
import { stepStates } from "../../workflow/run/outline.ts";
import { openProject, type ProjectOptions } from "../project.ts";
import { transcriptLinesOf, withoutRoot } from "../reading/lines.ts";
import { sentMessages } from "../reading/sent-messages.ts";
import { summaryOf } from "../reading/summary.ts";
import { spansOf } from "../reading/time.ts";
import { conversationMeters, runMeters } from "./meters.ts";
import type { Board, BoardRun, Changes, ConversationView, Detail, Flow, Handoff, Meter } from "./shapes.ts";
import { waitsOf } from "./timeline.ts";

/** A tab in the background may look only once a minute. */
const ENDINGS_MS = 10 * 60_000;
const LISTED_CONVERSATIONS = 100;

/** Without a workspace, it shows every one. */
type Sources = Pick<ProjectOptions, "paths" | "env"> & { workspace?: string };

/** Gathers what the page shows from the ledger, the guard's log, the handoffs and git. */
export class BoardReader {
  readonly #sources: Sources;
  readonly #ledger: Ledger;
  /** Read again with each board, and shared by the details that follow it. */
  readonly #settings = new Map<string, { settings?: Settings; problem?: string }>();
  #decisions?: { stamp: string; bySession: Map<string, LogEntry[]> };

  constructor(ledger: Ledger, sources: Sources) {
    this.#sources = sources;
    this.#ledger = ledger;
  }

  /** Stays the same while there is nothing new to show. */
  revision(): string {
    const { paths, workspace } = this.#sources;
    this.#ledger.recover();
    const settings = [paths.settings, ...(workspace ? [join(workspace, ".cline")] : [])];
    const stamps = settings.map((folder) => stampOf(join(folder, "crew.yaml")));
    return [this.#ledger.history.revision(), this.#guardStamp(), ...stamps].join("-");
  }

  /** Shows the latest conversation where `wanted` is absent or has been cleaned away. */
  board(wanted?: string): Board {
    const { workspace } = this.#sources;
    const revision = this.revision();
    const now = Date.now();
    this.#settings.clear();
    const conversations = this.#ledger.history.conversations(LISTED_CONVERSATIONS, workspace);
    const listed = new Set(conversations.map(({ id }) => id));
    const shown = (waiting: Approval[]) =>
      waiting
        .filter(({ run }) => listed.has(run.conversation))
        .map(({ run, request }) => ({ conversation: run.conversation, runId: run.id, label: run.label, request }));
    const approvals = shown(pendingApprovals(this.#ledger));
    const questions = shown(detachedQuestions(this.#ledger));
    const scene = this.#scene(wanted, now) ?? this.#scene(conversations[0]?.id, now);
    const endings = this.#ledger.history.endingsSince(now - ENDINGS_MS, workspace);
    const place = workspace && basename(workspace);
    return { revision, now, place, conversations, approvals, questions, endings, scene };
  }

  detail(id: string, skip = 0): Detail {
    const decisions = this.#decisionsOf(id).map(({ at, kind, rule, text }) => ({ at, kind, rule, text }));
    const run = this.#ledger.runs.find(id);
    if (!run) return { lines: [], messages: 0, deeds: [], sent: [], decisions, meters: [], notes: [] };
    const isWorkflow = this.#ledger.runs.spec(id).kind === "workflow";
    // A workflow's messages are only its parent's history, kept for steps that fork.
    const messages = isWorkflow ? [] : this.#ledger.runs.transcript(id, skip);
    return {
      lines: transcriptLinesOf(messages, this.#rootOf(run)),
      messages: skip + messages.length,
      deeds: this.#ledger.history.deeds(id),
      sent: sentMessages(this.#ledger, run),
      decisions,
      meters: runMeters(this.#ledger, run, this.#settingsIn(run.workspace).settings),
      notes: [describePublications(run.progress.publications) ?? [], run.progress.notes].flat(),
      result: isWorkflow ? plain(run.progress.text) : undefined,
    };
  }

  async changes(id: string): Promise<Changes> {
    const run = this.#ledger.runs.get(id);
    const files = run.progress.filesChanged;
    try {
      const exact = await patchOfRun(this.#ledger, id, this.#sources.env);
      const patch = exact.replaceAll("\r\n", "\n");
      if (isUnmerged(run) || isUnchosen(run)) return { files, patch, digest: sha256(exact) };
      return patch ? { files, patch } : { files };
    } catch (error) {
      return { files, problem: messageOf(error) };
    }
  }

  /** What the run and those below it have spent. */
  spending(id: string): Meter[] {
    const run = this.#ledger.runs.get(id);
    const meters = runMeters(this.#ledger, run, this.#settingsIn(run.workspace).settings);
    return meters.filter(({ unit }) => unit === "cost" || unit === "tokens");
  }

  handoffs(conversation: string): Handoff[] {
    const keyOf = (path: string) => sha256(path).slice(0, 16);
    const entries = new HandoffStore(this.#sources.paths.handoffs, conversation).list();
    return entries.map((entry) => ({ ...entry, key: keyOf(entry.path) }));
  }

  handoffText(conversation: string, { path }: Handoff): string {
    try {
      return plain(new HandoffStore(this.#sources.paths.handoffs, conversation).read(path));
    } catch (error) {
      return `(It cannot be shown. ${messageOf(error)})`;
    }
  }

  #scene(id: string | undefined, now: number): ConversationView | undefined {
    const ledger = this.#ledger;
    const [first, ...others] = id ? ledger.runs.inConversation(id) : [];
    if (!id || !first) return undefined;
    const changes = Map.groupBy(ledger.history.statusChanges(id), ({ runId }) => runId);
    const spans = new Map([...changes].map(([runId, own]) => [runId, spansOf(own)]));
    const steps = new Map<string, string>();
    const losers = new Set<string>();
    const flows: Flow[] = [];
    const runs = [first, ...others].map((run): BoardRun => {
      const own = spans.get(run.id) ?? [];
      const { conversation: _, workspace: __, ...summary } = summaryOf(ledger, run, now, own);
      if (summary.kind === "workflow") {
        flows.push(this.#flowOf(run));
        for (const [childId, step] of ledger.workflows.stepsByChild(run.id)) steps.set(childId, step);
        for (const childId of ledger.workflows.losers(run.id)) losers.add(childId);
      }
      const activity = summary.activity && withoutRoot(summary.activity, this.#rootOf(run));
      const hasLanded = hasLandedChanges(ledger, run) || undefined;
      const hasLost = losers.has(run.id) || undefined;
      return {
        ...summary,
        reason: summary.next?.cause,
        activity,
        spans: own,
        step: steps.get(run.id),
        hasLanded,
        hasLost,
      };
    });
    const { settings, problem } = this.#settingsIn(first.workspace);
    const meters = conversationMeters(ledger, [first, ...others], settings);
    const waits = waitsOf(ledger.waits.inConversation(id), spans);
    return { id, hasParent: !/^(run|api)-/.test(id), runs, waits, flows, meters, problem };
  }

  #flowOf({ id, status }: Run): Flow {
    const { steps } = this.#ledger.workflows.plan(id);
    const states = stepStates(this.#ledger, id, status);
    return { runId: id, steps: states.map((state) => ({ ...state, loopsTo: steps[state.name]?.loop?.to })) };
  }

  #rootOf({ id, workspace }: Run): string {
    return this.#ledger.runs.spec(id).worktree?.path ?? workspace;
  }

  #settingsIn(workspace: string): { settings?: Settings; problem?: string } {
    const { paths, env } = this.#sources;
    try {
      const read = () => openProject({ paths, env, workspace, cwd: workspace }).settings();
      if (!this.#settings.has(workspace)) this.#settings.set(workspace, { settings: read() });
    } catch (error) {
      this.#settings.set(workspace, { problem: isMissing(error) ? "Its workspace is gone." : messageOf(error) });
    }
    return this.#settings.get(workspace) ?? {};
  }

  #decisionsOf(session: string): LogEntry[] {
    const stamp = this.#guardStamp();
    if (this.#decisions?.stamp !== stamp) {
      const entries = new GuardLog(this.#sources.paths.guard).read(false);
      this.#decisions = { stamp, bySession: Map.groupBy(entries, (entry) => entry.session) };
    }
    return this.#decisions.bySession.get(session) ?? [];
  }

  #guardStamp(): string {
    return stampOf(join(this.#sources.paths.guard, "decisions.jsonl"));
  }
}

function stampOf(file: string): string {
  const stats = attempt(() => statSync(file));
  return stats ? `${stats.mtimeMs}.${stats.size}` : "";
}
