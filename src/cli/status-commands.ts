import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Paths } from "../cline/files/paths.ts";
import { findRun } from "../crew/find-run.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { pathWithin } from "../system/path-within.ts";
import { spending } from "../text/figures.ts";
import { plain } from "../text/plain.ts";
import { transcriptLinesOf } from "../view/lines.ts";
import { describeEntry, describeEvent, headlineOf } from "../view/story.ts";
import { summaryOf } from "../view/summary.ts";
import { tableOf } from "../view/table.ts";
import { recentRuns, treeOf } from "../view/tree.ts";
import { canRedraw, fittedTable, openFrame, styleFor } from "./live.ts";
import { sayJson } from "./terminal.ts";
import { withLedger } from "./with-ledger.ts";
import { currentWorkspace } from "./workspace.ts";

const RECENT_MS = 24 * 3600 * 1000;
const SIBLINGS = 20;
const TICK_MS = 300;
const RESULT_LINES = 12;

const nothing = (all?: boolean) =>
  `No runs ${all ? "" : "here "}in the last day. Start one with crew run, or ask Cline to delegate.`;

export async function statusCommand(paths: Paths, { all, json }: { all?: boolean; json?: boolean }): Promise<void> {
  const workspace = all ? undefined : currentWorkspace();
  if (!existsSync(paths.ledger)) return json ? sayJson({ runs: [] }) : console.log(nothing(all));
  await withLedger(paths, (ledger) => {
    const runs = recentRuns(ledger, Date.now() - RECENT_MS, workspace);
    if (json) sayJson({ runs: runs.map((run) => summaryOf(ledger, run)) });
    else console.log(statusOf(ledger, runs, all));
  });
}

/** On a terminal it stays until Ctrl-C. Into a pipe it prints what changes, and ends when nothing is active. */
export function watchCommand(paths: Paths, { all }: { all?: boolean }): Promise<void> {
  const workspace = all ? undefined : currentWorkspace();
  const since = Date.now() - RECENT_MS;
  return withLedger(paths, async (ledger) => {
    const frame = canRedraw(process.stdout) ? openFrame(process.stdout) : undefined;
    const isHere = (run: { workspace: string }) => !workspace || pathWithin(workspace, run.workspace) !== undefined;
    let lastEvent = ledger.runs.lastEventId();
    let runs = recentRuns(ledger, since, workspace);
    if (!frame) console.log(statusOf(ledger, runs, all));
    for (; ; await sleep(TICK_MS)) {
      ledger.recover();
      const isBusy = ledger.runs.active().some(isHere);
      const events = ledger.runs.eventsAfter(lastEvent);
      lastEvent = events.at(-1)?.id ?? lastEvent;
      if (frame) {
        if (isBusy || events.length > 0) runs = recentRuns(ledger, since, workspace);
        const table = runs.length > 0 ? [...fittedTable(ledger, runs, process.stdout), totalsOf(runs)] : [nothing(all)];
        frame([...table, "Ctrl-C leaves. The runs go on."].join("\n"));
        continue;
      }
      for (const line of events.filter(isHere).flatMap((event) => describeEvent(ledger, event) ?? []))
        console.log(line);
      if (!isBusy) return;
    }
  });
}

export function logCommand(paths: Paths, name: string, options: { follow?: boolean; full?: boolean }): Promise<void> {
  return withLedger(paths, async (ledger) => {
    const { id } = findRun(ledger, ledger.runs.inWorkspace(currentWorkspace()), name);
    const isWorkflow = summaryOf(ledger, ledger.runs.get(id)).kind === "workflow";
    let [messages, lastEvent] = [0, 0];
    for (; ; await sleep(TICK_MS)) {
      ledger.recover();
      // Read first, so that nothing written before its end is missed.
      const run = ledger.runs.get(id);
      if (isWorkflow) {
        for (const event of ledger.runs.eventsAfter(lastEvent, id)) {
          lastEvent = event.id;
          const line = describeEvent(ledger, event);
          if (line) console.log(line);
        }
      } else {
        const fresh = ledger.runs.transcript(id, messages);
        messages += fresh.length;
        for (const entry of transcriptLinesOf(fresh, run.progress.worktree?.path ?? run.workspace)) {
          const isLong = entry.kind === "result" || entry.kind === "thinking";
          console.log(describeEntry(entry, isLong && !options.full ? RESULT_LINES : Infinity));
        }
      }
      if (options.follow && isActive(run.status)) continue;
      if (isWorkflow && run.progress.text) console.log(describeEntry({ kind: "reply", text: run.progress.text }));
      return console.log(`\n${headlineOf(ledger, run)}`);
    }
  });
}

function statusOf(ledger: Ledger, runs: readonly Run[], all?: boolean): string {
  if (runs.length === 0) return nothing(all);
  const groups = all ? [...Map.groupBy(runs, ({ workspace }) => workspace)] : [["", runs] as const];
  const tables = groups.map(([workspace, own]) => {
    const room = SIBLINGS + own.filter(({ status }) => status === "running" || status === "waiting").length;
    return [...(workspace && [plain(workspace)]), ...tableOf(treeOf(ledger, own, room), styleFor(process.stdout))].join(
      "\n",
    );
  });
  return [...tables, totalsOf(runs)].join("\n\n");
}

/** A run's usage includes its descendants', so only the topmost count. */
function totalsOf(runs: readonly Run[]): string {
  const usages = runs.filter(({ parentId }) => !parentId).map(({ usage }) => usage);
  const sum = (key: "tokens" | "cost") => usages.reduce((total, usage) => total + usage[key], 0);
  const total = { tokens: sum("tokens"), cost: sum("cost"), unpriced: usages.some(({ unpriced }) => unpriced) };
  return `${runs.filter(({ status }) => isActive(status)).length} active of ${runs.length}, ${spending(total)}`;
}
