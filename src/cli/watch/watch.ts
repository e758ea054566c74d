import { setTimeout as sleep } from "node:timers/promises";
import type { RunReader } from "../../app/reading/run-reader.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { describeEvent } from "../../view/run-log.ts";
import { openBell } from "../bell.ts";
import { canRedraw, fittedTable, openFrame } from "../redraw.ts";
import { withRuns } from "../with-runs.ts";
import { RECENT_MS, statusOf, totalsOf } from "./status.ts";

export const TICK_MS = 300;

export function watchCommand(paths: Paths, { all }: { all?: boolean }): Promise<void> {
  return withRuns(paths, watch, all);
}

/** On a terminal it stays until Ctrl-C. Into a pipe it prints what changes, and ends when nothing is active. */
async function watch(runs: RunReader): Promise<void> {
  const since = Date.now() - RECENT_MS;
  const frame = canRedraw(process.stdout) ? openFrame(process.stdout) : undefined;
  const ring = openBell(process.stdout);
  const news = runs.follow("now");
  let shown = runs.recent(since);
  if (!frame) console.log(statusOf(runs, shown));
  for (; ; await sleep(TICK_MS)) {
    runs.refresh();
    const isBusy = runs.active().length > 0;
    const events = news().filter((event) => runs.isHere(event));
    if (frame) {
      if (isBusy || events.length > 0) shown = runs.recent(since);
      ring(shown);
      const table =
        shown.length > 0 ? [...fittedTable(runs, shown, process.stdout), totalsOf(shown)] : [statusOf(runs, [])];
      frame([...table, "Ctrl-C leaves. The runs go on."].join("\n"));
      continue;
    }
    for (const line of events.flatMap((event) => describeEvent(event) ?? [])) console.log(line);
    if (!isBusy) return;
  }
}
