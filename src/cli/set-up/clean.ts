import type { Paths } from "../../cline/files/paths.ts";
import { counted } from "../../text/figures.ts";
import { withRuns } from "../with-runs.ts";

const MB = 1024 * 1024;
const DAY_MS = 24 * 3600 * 1000;

export async function cleanCommand(paths: Paths, days: number, dryRun: boolean): Promise<string> {
  const { runs, handoffs, tries, kept, freedBytes, ledgerBytes } = await withRuns(paths, (all) =>
    all.clean(days * DAY_MS, dryRun),
  );
  return [
    `${dryRun ? "Would remove" : "Removed"} ${counted(runs, "run")} and ${counted(handoffs, "handoff")} of conversations idle for ${days} days.`,
    ...(tries > 0 ? [`${dryRun ? "Would remove" : "Removed"} ${counted(tries, "worktree")} of tries that lost.`] : []),
    ...(freedBytes >= MB ? [`Freed ${Math.round(freedBytes / MB)} MB of snapshots.`] : []),
    ...(ledgerBytes >= MB ? [`The ledger is ${Math.round(ledgerBytes / MB)} MB smaller.`] : []),
    ...(kept.length > 0 ? ["These have unmerged work, and stay until crew merge or crew discard:"] : []),
    ...kept.map(({ id, label, workspace }) => `  ${id}  ${label}  ${workspace}`),
  ].join("\n");
}
