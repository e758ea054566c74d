import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Request, type Run } from "../../ledger/run.ts";
import { printable } from "../../text/clip.ts";
import { endLeftovers } from "../child/background.ts";
import { withLabel } from "../find-run.ts";
import { fullId } from "../run-id.ts";

/** Orders a run and all below it to stop. Any process may call this; the host obeys. Of a run that has ended, it ends what that left running. */
export function orderStop(ledger: Ledger, runId: string, reason: string): void {
  ledger.transaction(() => {
    const { status, conversation } = ledger.runs.get(runId);
    ledger.runs.cancelAutoResume(conversation, runId);
    if (isActive(status)) ledger.orders.give(runId, "stop", reason);
    else void endLeftovers(ledger, runId);
    for (const { id } of ledger.runs.childrenOf(runId)) orderStop(ledger, id, `Its parent, ${runId}, was stopped.`);
  });
}

/** Stops a conversation's runs without waking it, because whoever aborted it wants no more spent. */
export function orderAbort(ledger: Ledger, conversation: string, reason = "Its parent was aborted."): void {
  ledger.transaction(() => {
    ledger.notices.mute(conversation);
    ledger.runs.cancelAutoResume(conversation);
    for (const run of ledger.runs.active()) {
      if (run.conversation === conversation) ledger.orders.give(run.id, "stop", reason);
    }
  });
}

export interface Approval {
  run: Run;
  request: Request;
}

export function pendingApprovals(ledger: Ledger): Approval[] {
  ledger.recover();
  return ledger.runs.active().flatMap((run) => {
    const { request } = run.progress;
    const isDecided = () => ledger.orders.pending(run.id).some(({ body }) => body === request?.id);
    return request?.kind === "approval" && !isDecided() ? { run, request } : [];
  });
}

function describeApprovals(approvals: readonly Approval[]): string {
  return printable(
    approvals.map(({ run, request }) => `${request.id}  ${run.label} (${run.id}): ${request.text}`).join("\n"),
  );
}

/**
 * Records the user's answer to one approval, and says what it answered. `target` is the request's id, or the run's id
 * or label. Without one, exactly one approval must be waiting among the runs that `isHere` accepts.
 */
export function decide(
  ledger: Ledger,
  verdict: "approve" | "deny",
  target: string | undefined,
  isHere: (run: Run) => boolean,
) {
  return ledger.transaction(() => {
    const waiting = pendingApprovals(ledger);
    const here = waiting.filter(({ run }) => isHere(run));
    const named = ({ run, request }: Approval) =>
      target === request.id ||
      (target !== undefined && target.length > 3 && run.id.startsWith(fullId(target))) ||
      (target !== undefined && withLabel([run], target).length > 0 && isHere(run));
    const [approval, ...others] = target ? waiting.filter(named) : here;
    if (!approval || others.length > 0) {
      const problem = approval
        ? "Several calls are waiting. Give the id of one."
        : `No call is waiting${target ? ` as "${printable(target)}"` : ""}.`;
      throw new Error([problem, describeApprovals(here)].filter(Boolean).join("\n"));
    }
    ledger.orders.give(approval.run.id, verdict, approval.request.id);
    ledger.runs.log(approval.run.id, verdict, approval.request.text);
    return `${verdict === "approve" ? "Approved" : "Denied"} ${describeApprovals([approval])}`;
  });
}
