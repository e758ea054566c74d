import type { ParentModel } from "../ledger/run.ts";

/** Who is calling a tool: the user's conversation, or a child within it. */
export interface Caller {
  conversation: string;
  /** Set when the caller is a child. */
  runId?: string;
  model?: ParentModel;
  planMode: boolean;
  /** A string that the caller's history will hold if it gets this call's result. */
  receipt: string;
  /** The caller's conversation so far, fit to start a child from. */
  history(): unknown[];
  signal?: AbortSignal;
  /** Set where an abort may be only a time-out, and so says nothing of what the user wants. */
  runsOutliveAbort?: boolean;
}

/** The name under which results are owed to the caller. */
export function recipientOf(caller: Pick<Caller, "conversation" | "runId">): string {
  return caller.runId ?? caller.conversation;
}

/** The user, at a terminal or through a program. */
export function userCaller(conversation: string, model?: ParentModel): Caller {
  return { conversation, model, planMode: false, receipt: "", history: () => [] };
}
