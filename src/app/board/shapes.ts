// What the page is sent. A report holds the same values, under the same paths.
import type { LogEntry } from "../../guard/log.ts";
import type { ConversationDigest, Ending, TimedEvent } from "../../ledger/history.ts";
import type { Request } from "../../ledger/run.ts";
import type { Limits } from "../../settings/schema.ts";
import type { StepState } from "../../workflow/run/outline.ts";
import type { TranscriptLine } from "../reading/lines.ts";
import type { NextStep } from "../reading/next-step.ts";
import type { SentMessage } from "../reading/sent-messages.ts";
import type { RunSummary } from "../reading/summary.ts";
import type { Period, Span } from "../reading/time.ts";

export interface BoardRun extends Omit<RunSummary, "conversation" | "workspace"> {
  spans: Span[];
  step?: string;
  /** Present where it has put changes into the files, which an undo would take out or a redo put back. */
  hasLanded?: true;
  /** Present for a try that lost, which may have no worktree to show it. */
  hasLost?: true;
}

export interface Wait extends Period {
  /** A run, or the conversation itself. */
  waiter: string;
  runIds: string[];
}

export interface Flow {
  runId: string;
  /** Each after those that it waits for. */
  steps: (StepState & { loopsTo?: string })[];
}

export interface Meter {
  unit: "cost" | "tokens" | "requests" | "time" | "subagents";
  used: number;
  /** Absent where the settings cannot be read. */
  limit?: number;
  unpriced?: boolean;
}

/** One conversation. */
export interface ConversationView {
  id: string;
  /** False for `crew run`, which has no parent model. */
  hasParent: boolean;
  runs: BoardRun[];
  waits: Wait[];
  flows: Flow[];
  meters: Meter[];
  /** Why the limits are unknown. */
  problem?: string;
}

/** `board` */
export interface Board {
  revision: string;
  now: number;
  /** The workspace's name. Absent: every workspace. */
  place?: string;
  conversations: ConversationDigest[];
  /** The calls that wait for the user, in any of them. */
  approvals: { conversation: string; runId: string; label: string; request: Request }[];
  /** The questions of detached runs, which may have no parent left to answer them. */
  questions: Board["approvals"];
  /** The top-level runs that have lately ended. */
  endings: Ending[];
  /** Absent where nothing has run yet. */
  scene?: ConversationView;
}

export type { NextStep, Period, TranscriptLine };

/** `runs/ID`, where the id may also be a conversation's. */
export interface Detail {
  lines: TranscriptLine[];
  /** How many messages the next request can skip. */
  messages: number;
  deeds: TimedEvent[];
  sent: SentMessage[];
  decisions: Pick<LogEntry, "at" | "kind" | "rule" | "text">[];
  meters: Meter[];
  notes: string[];
  /** A workflow's. A child's is the end of its transcript. */
  result?: string;
}

/** `runs/ID/changes` */
export interface Changes {
  /** Present for an unmerged worktree, and for changes of which there is a record. */
  patch?: string;
  /** What a merge passes as `shown`. */
  digest?: string;
  files: string[];
  /** Why the changes cannot be read. */
  problem?: string;
}

/** `handoffs/CONVERSATION` is a list of these, and `handoffs/CONVERSATION/KEY` the text of one. */
export interface Handoff {
  key: string;
  path: string;
  bytes: number;
  savedAt: number;
}

/** `POST runs/ID` */
export type PageAction =
  | { action: "stop" | "undo" | "redo" }
  | { action: "merge"; shown?: string }
  | { action: "message" | "continue"; text: string }
  | { action: "resume"; limits?: Partial<Limits> }
  | { action: "approve" | "deny"; request: string; comment?: string };
