import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import { prompt } from "../admission/start-fields.ts";
import { briefing } from "../child/briefing.ts";

/** Leaves the user's words for an active run. They steer it or answer its question. A workflow's go to its steps. */
export function orderMessage(ledger: Ledger, runId: string, text: string): void {
  const message = checkedMessage(text);
  const listens = ({ id, status }: Run) =>
    isActive(status) && !ledger.orders.pending(id).some(({ kind }) => kind === "stop");
  ledger.transaction(() => {
    const run = ledger.runs.get(runId);
    if (!listens(run)) throw new Error(`${runId} has ended or is ending. crew send continues it.`);
    keepForLaterSteps(ledger, run, message);
    const isWorkflow = ledger.runs.spec(runId).kind === "workflow";
    for (const { id, progress } of isWorkflow ? ledger.runs.childrenOf(runId).filter(listens) : [run]) {
      ledger.orders.give(id, "message", briefing.fromUser(message));
      ledger.runs.log(id, "message", message);
      if (progress.request?.kind !== "question") continue;
      ledger.notices.withdrawRequests(id);
      ledger.unanswered.remove(id, progress.request.id);
    }
  });
}

/** Otherwise a reviewer would take for a fault what the user has asked the builder to do. */
export function keepForLaterSteps(ledger: Ledger, { id, parentId, label }: Run, message: string): void {
  const { kind } = ledger.runs.spec(id);
  if (kind === "workflow") ledger.workflows.keepMessage(id, message);
  if (kind === "step" && parentId) ledger.workflows.keepMessage(parentId, `To the step "${label}": ${message}`);
}

export function checkedMessage(text: string): string {
  const checked = prompt.safeParse(text);
  if (!checked.success) throw new Error(`The message is ${text.trim() ? "too long" : "empty"}.`);
  return checked.data;
}
