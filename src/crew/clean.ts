import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { HandoffStore, isConversationId } from "../handoff/store.ts";
import type { Ledger } from "../ledger/ledger.ts";

export interface Cleaned {
  runs: number;
  handoffs: number;
}

/**
 * Removes the conversations in which no run is active and nothing has changed since `time`. A conversation goes whole
 * or not at all, so that what remains can still be resumed under its budget.
 */
export function clean(ledger: Ledger, handoffRoot: string, time: number, dryRun: boolean): Cleaned {
  ledger.recover();
  if (!dryRun) ledger.sweepLocks();
  return ledger.transaction(() => {
    const quiet = new Map(ledger.conversations.quietSince(time).map(({ id, runs }) => [id, runs]));
    const withoutRuns = (existsSync(handoffRoot) ? readdirSync(handoffRoot) : []).filter(
      (id) =>
        isConversationId(id) &&
        statSync(join(handoffRoot, id)).mtimeMs <= time &&
        ledger.runs.inConversation(id).length === 0,
    );
    const cleaned = { runs: 0, handoffs: 0 };
    for (const id of [...quiet.keys(), ...withoutRuns]) {
      const store = new HandoffStore(handoffRoot, id);
      const files = store.list();
      if (files.some(({ savedAt }) => savedAt > time)) continue;
      cleaned.runs += quiet.get(id) ?? 0;
      cleaned.handoffs += files.length;
      if (dryRun) continue;
      ledger.conversations.remove(id);
      store.remove();
    }
    return cleaned;
  });
}
