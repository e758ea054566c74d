import type { RunReader } from "../../app/reading/run-reader.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import { spending } from "../../text/figures.ts";
import { plain } from "../../text/plain.ts";
import { tableOf } from "../../view/table.ts";
import { styleFor } from "../redraw.ts";
import { sayJson } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export const RECENT_MS = 24 * 3600 * 1000;
const SIBLINGS = 20;

export function statusCommand(paths: Paths, { all, json }: { all?: boolean; json?: boolean }): Promise<void> {
  const print = async (runs: RunReader) => {
    await runs.takeStock();
    const recent = runs.recent(Date.now() - RECENT_MS);
    if (json) sayJson({ runs: recent.map((run) => runs.summary(run)) });
    else console.log(statusOf(runs, recent));
  };
  return withRuns(paths, print, all);
}

export function statusOf(runs: RunReader, shown: readonly Run[]): string {
  const all = !runs.scope.workspace;
  if (shown.length === 0)
    return `No runs ${all ? "" : "here "}in the last day. Start one with crew run, or ask Cline to delegate.`;
  const groups = all ? [...Map.groupBy(shown, ({ workspace }) => workspace)] : [["", shown] as const];
  const tables = groups.map(([workspace, own]) => {
    const room = SIBLINGS + own.filter(({ status }) => status === "running" || status === "waiting").length;
    return [...(workspace && [plain(workspace)]), ...tableOf(runs.tree(own, room), styleFor(process.stdout))].join(
      "\n",
    );
  });
  return [...tables, totalsOf(shown)].join("\n\n");
}

/** A run's usage includes its descendants', so only the topmost count. */
export function totalsOf(runs: readonly Run[]): string {
  const usages = runs.filter(({ parentId }) => !parentId).map(({ usage }) => usage);
  const sum = (key: "tokens" | "cost") => usages.reduce((total, usage) => total + usage[key], 0);
  const total = { tokens: sum("tokens"), cost: sum("cost"), unpriced: usages.some(({ unpriced }) => unpriced) };
  return `${runs.filter(({ status }) => isActive(status)).length} active of ${runs.length}, ${spending(total)}`;
}
