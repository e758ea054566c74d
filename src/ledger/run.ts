import type { Effort } from "../settings/effort-levels.ts";
import type { Verification } from "../verify/verification.ts";

export type ActiveStatus = "queued" | "running" | "waiting";
export type FinalStatus = "completed" | "failed" | "stopped" | "limit_reached" | "interrupted";
export type Status = ActiveStatus | FinalStatus;

export function isActive(status: Status): status is ActiveStatus {
  return status === "queued" || status === "running" || status === "waiting";
}

export interface Model {
  providerId: string;
  modelId: string;
}

export interface ParentModel extends Model {
  /** Whether the parent is known to pay per request for this model. */
  paid: boolean;
  /** Absent: the provider's default. */
  effort?: Effort;
}

/** What a `waiting` run waits for. */
export interface Request {
  kind: "question" | "approval";
  /** Ties an approval to the very call that the user saw. */
  id: string;
  text: string;
  /** How the user runs `crew` to answer, where they have no `/crew`. */
  crewCommand?: string;
  /** Present where it is a workflow's gate, and not a call. `text` is then its question, and the results to judge. */
  gate?: { step: string; sendsBackTo?: string };
}

export interface WorktreeState {
  path: string;
  /** `lost`: something other than the crew deleted it before its merge. `unchosen`: it is a try that lost. */
  state: "unmerged" | "merged" | "discarded" | "lost" | "unchosen";
  /** The summary, then a line for each file. Absent until the run has ended in good order. */
  diffstat?: string[];
  /** Whether `worktrees.prepare` has run to its end there. */
  prepared?: boolean;
  /** Set while the crew makes or removes the folder, so that a kill at that time does not read as a loss. */
  mayBeAbsent?: boolean;
}

/** What a run and those below it have changed in place. */
export interface Changes {
  /** The summary, then a line for each file. Absent where it changed nothing, or has not ended in good order. */
  diffstat?: string[];
  /** Changed files that an undo cannot reach. */
  unrecorded?: string[];
  undone?: boolean;
}

/** How far a run with `--branch` has come. */
export interface BranchState {
  hasWorktree?: boolean;
  commit?: string;
  /** These two are there once the branch is made. `description` is a file, and `commands` push and open a pull request. */
  description?: string;
  commands?: string[];
}

/** A command that pushes, publishes or deploys. It is recorded before it starts, so that a crash cannot hide it. */
export interface Publication {
  kind: "push" | "publication" | "deployment";
  /** With its secrets redacted. */
  command: string;
  /** The run that gave the command. */
  sessionId: string;
  /** Present where the command line that held it failed, so that it may not have happened. */
  failed?: true;
}

/** What a job has spent on a worker. `listCost` is the list price of what a subscription paid for, and is not in `cost`. */
export interface Spending extends Usage {
  listCost: number;
}

/** What a job may spend on a worker. */
export interface JobShare extends Pick<Usage, "tokens" | "cost"> {
  countsListCost: boolean;
}

/** A subagent's job, from before it leaves for a worker until its work has been collected. */
export interface SentJob {
  /** On the Temporal server. */
  id: string;
  /** Where its refs are on the git remote, and the commit that was sent. */
  refs: string;
  commit: string;
  /** The last message that it took along, and the length of the history that it took. */
  lastOrder: number;
  historyLength: number;
  share: JobShare;
  /** How much of its spending is in the ledger. */
  charged: Spending;
}

/** The part of a run that only its host writes while it is active. */
export interface Progress {
  model: Model;
  /** The final reply, or else what the child has said so far. */
  text: string;
  /** The reply as a value, where an output schema accepted it. */
  data?: unknown;
  /** Why it ended, where it did not complete. */
  reason?: string;
  verification?: Verification;
  activity?: string;
  request?: Request;
  notes: string[];
  filesChanged: string[];
  /** Its own. Once it has ended, also those of the runs below it. */
  publications?: Publication[];
  /** Absent until it makes a call that can write. */
  changes?: Changes;
  /** Absent where it has none, or its worktree was removed unchanged. */
  worktree?: WorktreeState;
  branch?: BranchState;
  /** The name of the worker that has it, or last had it. */
  worker?: string;
  job?: SentJob;
  /** Model requests and working time for the present task. A follow-up to a completed run starts a new task. */
  iterations: number;
  elapsedMs: number;
}

/** Over a run's whole life, its descendants included. */
export interface Usage {
  tokens: number;
  /** Of the priced requests, in US dollars. */
  cost: number;
  /** Whether any request went to a model without a price. */
  unpriced: boolean;
}

export interface Run {
  id: string;
  /** The root conversation: it owns the handoffs and pays. */
  conversation: string;
  /** The run that started this one; `null` when the conversation did. */
  parentId: string | null;
  workspace: string;
  label: string;
  status: Status;
  createdAt: number;
  updatedAt: number;
  usage: Usage;
  progress: Progress;
}
