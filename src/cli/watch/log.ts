import { setTimeout as sleep } from "node:timers/promises";
import type { RunReader } from "../../app/reading/run-reader.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { isActiveRun, withLabel } from "../../crew/find-run.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import { describeEntry, describeEvent, headlineOf } from "../../view/run-log.ts";
import { say, warn } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";
import { TICK_MS } from "./watch.ts";

const RESULT_LINES = 12;
const OTHERS_NAMED = 3;

export function logCommand(paths: Paths, name: string, options: { follow?: boolean; full?: boolean }): Promise<void> {
  return withRuns(paths, async (runs) => {
    const { id, kind } = runs.summary(runToLog(runs, name));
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
      if (!news) for (const fault of runs.notifyFaults(id)) say(`\n${fault}`);
      if (news && run.progress.text) console.log(describeEntry({ kind: "reply", text: run.progress.text }));
      return console.log(`\n${headlineOf(runs.summary(run))}`);
    }
  });
}

/** Every run of a workflow repeats its labels. Reading harms nothing, so of those it takes the latest, and says so. */
function runToLog(runs: RunReader, name: string): Run {
  const labelled = withLabel(runs.notable(name), name);
  const latest = labelled.findLast(isActiveRun) ?? labelled.at(-1);
  if (!latest || labelled.length === 1 || labelled.some((run) => runs.summary(run).kind === "subagent"))
    return runs.find(name);
  const others = labelled.filter((run) => run !== latest).slice(-OTHERS_NAMED);
  const described = (run: Run) => `the ${runs.summary(run).kind} ${run.id}`;
  warn(`This is ${described(latest)}. The label also fits ${others.reverse().map(described).join(", ")}.`);
  return latest;
}
