import { existsSync } from "node:fs";
import type { Paths } from "../cline/paths.ts";
import { clean } from "../crew/clean.ts";
import { decide } from "../crew/control.ts";
import { Ledger } from "../ledger/ledger.ts";
import { onlyTheUserCan } from "./only-user.ts";
import { currentWorkspace } from "./workspace.ts";

const DAY_MS = 24 * 3600 * 1000;

export function decideCommand(paths: Paths, verdict: "approve" | "deny", target?: string): string {
  onlyTheUserCan(`${verdict} a call`);
  if (!existsSync(paths.ledger)) throw new Error("No call is waiting.");
  const workspace = currentWorkspace();
  return withLedger(paths, (ledger) => decide(ledger, verdict, target, (run) => run.workspace === workspace));
}

export function cleanCommand(paths: Paths, days: number, dryRun: boolean): string {
  const { runs, handoffs } = withLedger(paths, (ledger) =>
    clean(ledger, paths.handoffs, Date.now() - days * DAY_MS, dryRun),
  );
  return `${dryRun ? "Would remove" : "Removed"} ${runs} run(s) and ${handoffs} handoff(s) of conversations idle for ${days} days.`;
}

function withLedger<T>(paths: Paths, work: (ledger: Ledger) => T): T {
  const ledger = new Ledger(paths);
  try {
    return work(ledger);
  } finally {
    ledger.close();
  }
}
