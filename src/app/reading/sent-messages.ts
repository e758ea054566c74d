import { briefing } from "../../crew/child/briefing.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Run } from "../../ledger/run.ts";

/** What the user has said to a run. One that is `not delivered` is kept, and the run reads it if it goes on. */
export interface SentMessage {
  text: string;
  state: "waiting" | "delivered" | "not delivered";
}

const LEAD = briefing.fromUser("");

/** Oldest first. A message stays among the run's orders until it is in the run's history. */
export function unreadMessages(ledger: Ledger, runId: string): string[] {
  return ledger.orders
    .pending(runId)
    .flatMap(({ kind, body }) => (kind === "message" && body.startsWith(LEAD) ? body.slice(LEAD.length) : []));
}

/** Those that the run has yet to read, or else the latest. */
export function sentMessages(ledger: Ledger, { id, status }: Run): SentMessage[] {
  // In this order, a message that is sent in between cannot pass for delivered.
  const latest = ledger.history.lastMessage(id);
  const unread = unreadMessages(ledger, id);
  if (unread.length > 0) return unread.map((text) => ({ text, state: isActive(status) ? "waiting" : "not delivered" }));
  return latest === undefined ? [] : [{ text: latest, state: "delivered" }];
}
