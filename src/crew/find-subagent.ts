import type { Ledger } from "../ledger/ledger.ts";
import type { Run } from "../ledger/run.ts";
import type { Caller } from "./caller.ts";
import { findRun, isActiveRun, labelOf, withLabel } from "./find-run.ts";

type Asker = Pick<Caller, "conversation" | "runId">;

export interface Wanted {
  /** Wins a label that several runs share. Default: an active run. */
  prefer?(run: Run): boolean;
  /** Whether the conversation's runs in other workspaces count. An MCP client can have some. */
  inAnyWorkspace?: boolean;
}

export function runsOf(ledger: Ledger, { conversation, runId }: Asker): Run[] {
  return runId ? ledger.runs.childrenOf(runId) : ledger.runs.inConversation(conversation);
}

/**
 * Resolves the sessionIds of one tool call. A child reaches only its own children. A conversation reaches its own runs
 * by label, and any run of the workspace by id.
 */
export function subagentFinder(ledger: Ledger, workspace: string, caller: Asker, wanted: Wanted = {}) {
  const { prefer = isActiveRun, inAnyWorkspace } = wanted;
  const isDirect = ({ parentId }: Run) => parentId === (caller.runId ?? null);
  const reaches = (run: Run) =>
    caller.runId
      ? isDirect(run)
      : run.workspace === workspace || (inAnyWorkspace === true && run.conversation === caller.conversation);
  const missing = (name: string) => {
    const others = caller.runId ? [] : withLabel(ledger.search.notable(workspace, labelOf(name)), name).filter(reaches);
    const ids = others.slice(-3).map(({ id }) => id);
    const advice =
      ids.length > 0 ? `Another conversation has that label: ${ids.join(", ")}.` : "get_subagent lists yours.";
    return `No subagent here has the sessionId or label "${name}". ${advice}`;
  };
  let own: Run[] | undefined;
  return (name: string): Run => {
    // Most calls give a whole id, and need no list of up to a thousand runs.
    const exact = ledger.runs.find(name);
    if (exact && reaches(exact)) return exact;
    own ??= runsOf(ledger, caller);
    return findRun(ledger, own, name, { reaches, preferences: [isDirect, prefer], missing });
  };
}
