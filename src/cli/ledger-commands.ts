import { existsSync } from "node:fs";
import type { Paths } from "../cline/files/paths.ts";
import { decide } from "../crew/host/orders.ts";
import { clean } from "../crew/worktrees/clean.ts";
import { counted } from "../text/figures.ts";
import { onlyTheUserCan } from "./only-user.ts";
import { withLedger } from "./with-ledger.ts";
import { currentWorkspace } from "./workspace.ts";

const DAY_MS = 24 * 3600 * 1000;

export function decideCommand(paths: Paths, verdict: "approve" | "deny", target?: string): Promise<string> {
  onlyTheUserCan(`${verdict} a call`);
  if (!existsSync(paths.ledger)) throw new Error("No call is waiting.");
  const workspace = currentWorkspace();
  return withLedger(paths, (ledger) => decide(ledger, verdict, target, (run) => run.workspace === workspace));
}

export async function cleanCommand(paths: Paths, days: number, dryRun: boolean): Promise<string> {
  // What a conversation has spent goes with its runs, so an agent could renew its own budget.
  if (!dryRun) onlyTheUserCan("remove runs");
  const { runs, handoffs, kept } = await withLedger(paths, (ledger) =>
    clean(ledger, { handoffRoot: paths.handoffs, env: process.env, time: Date.now() - days * DAY_MS, dryRun }),
  );
  return [
    `${dryRun ? "Would remove" : "Removed"} ${counted(runs, "run")} and ${counted(handoffs, "handoff")} of conversations idle for ${days} days.`,
    ...(kept.length > 0 ? ["These have unmerged work, and stay until crew merge or crew discard:"] : []),
    ...kept.map(({ id, label, workspace }) => `  ${id}  ${label}  ${workspace}`),
  ].join("\n");
}
