import { setTimeout as sleep } from "node:timers/promises";
import type { Paths } from "../../cline/files/paths.ts";
import { isActive } from "../../ledger/run.ts";
import { describeEntry, describeEvent, headlineOf } from "../../view/run-log.ts";
import { withRuns } from "../with-runs.ts";
import { TICK_MS } from "./watch.ts";

const RESULT_LINES = 12;

export function logCommand(paths: Paths, name: string, options: { follow?: boolean; full?: boolean }): Promise<void> {
  return withRuns(paths, async (runs) => {
    const { id, kind } = runs.summary(runs.find(name));
    const news = kind === "workflow" ? runs.follow("start", id) : undefined;
    for (let printed = 0; ; await sleep(TICK_MS)) {
      runs.refresh();
      // Read first, so that nothing written before its end is missed.
      const run = runs.get(id);
      if (news) for (const line of news().flatMap((event) => describeEvent(event) ?? [])) console.log(line);
      else {
        const { lines, messages } = runs.transcript(run, printed);
        printed = messages;
        for (const entry of lines) {
          const isLong = entry.kind === "result" || entry.kind === "thinking";
          console.log(describeEntry(entry, isLong && !options.full ? RESULT_LINES : Infinity));
        }
      }
      if (options.follow && isActive(run.status)) continue;
      if (news && run.progress.text) console.log(describeEntry({ kind: "reply", text: run.progress.text }));
      return console.log(`\n${headlineOf(runs.summary(run))}`);
    }
  });
}
