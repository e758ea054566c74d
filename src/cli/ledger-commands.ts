import { existsSync } from "node:fs";
import { CHILD_MARK } from "../cline/orphan-watch.ts";
import type { Paths } from "../cline/paths.ts";
import { clean } from "../crew/clean.ts";
import { decide } from "../crew/control.ts";
import { Ledger } from "../ledger/ledger.ts";
import { currentWorkspace } from "./workspace.ts";

const DAY_MS = 24 * 3600 * 1000;
/** One of these is set in any command that Cline's CLI, or one of our children, runs. */
const AGENT_MARKS = [CHILD_MARK, "CLINE_CONNECTOR_CLI_LAUNCH"];

export function decideCommand(paths: Paths, verdict: "approve" | "deny", target?: string): string {
  if (AGENT_MARKS.some((name) => process.env[name])) {
    throw new Error(
      `Only the user can ${verdict} a call, and this command was started from inside Cline. Use a terminal of your own.`,
    );
  }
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
