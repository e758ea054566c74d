import type { Ledger } from "../../ledger/ledger.ts";
import { isActive } from "../../ledger/run.ts";
import { prompt } from "../admission/start-fields.ts";
import { briefing } from "../child/briefing.ts";

/** Leaves the user's words for an active child. They steer it, or answer its question. */
export function orderMessage(ledger: Ledger, runId: string, text: string): void {
  const message = checkedMessage(text);
  ledger.transaction(() => {
    const { status, progress } = ledger.runs.get(runId);
    if (ledger.runs.spec(runId).kind === "workflow")
      throw new Error(`${runId} is a workflow. Send the message to one of its steps.`);
    if (!isActive(status) || ledger.orders.pending(runId).some(({ kind }) => kind === "stop"))
      throw new Error(`${runId} has ended or is ending. crew send continues it.`);
    ledger.orders.give(runId, "message", briefing.fromUser(message));
    ledger.runs.log(runId, "message", message);
    if (progress.request?.kind === "question") ledger.notices.withdrawRequests(runId);
  });
}

export function checkedMessage(text: string): string {
  const checked = prompt.safeParse(text);
  if (!checked.success) throw new Error(`The message is ${text.trim() ? "too long" : "empty"}.`);
  return checked.data;
}
