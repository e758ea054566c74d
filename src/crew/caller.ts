import type { Message } from "../context/messages.ts";
import type { ParentModel } from "../ledger/run.ts";

/** Who asks the crew for something: the user, a model, or a workflow. */
export interface Caller {
  conversation: string;
  /** Set when the caller is a child or a workflow. */
  runId?: string;
  model?: ParentModel;
  planMode: boolean;
  /** The caller's conversation so far, fit to start a child from. The user has none. */
  history?(): Message[];
  signal?: AbortSignal;
  /** Set where an abort may be only a time-out, and so says nothing of what the user wants. */
  runsOutliveAbort?: boolean;
}

/** A model that calls a tool: the conversation's, or a child within it. */
export interface ModelCaller extends Caller {
  /** A string that its history will hold if it gets this call's result. */
  receipt: string;
}

/** The name under which results are owed to the caller. */
export function recipientOf(caller: Pick<Caller, "conversation" | "runId">): string {
  return caller.runId ?? caller.conversation;
}

/** The user, at a terminal or through a program. */
export function userCaller(conversation: string, model?: ParentModel): Caller {
  return { conversation, model, planMode: false };
}
