import { existsSync } from "node:fs";
import type { Paths } from "../../src/cline/files/paths.ts";
import { modelName } from "../../src/crew/models/choice.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import type { Run } from "../../src/ledger/run.ts";
import { oneLine, printable } from "../../src/text/clip.ts";

/** Prints what the workspace's runs do, from the ledger. The returned function ends that, and gives the runs. */
export function showProgress(paths: Paths, workspace: string): () => Run[] {
  let ledger: Ledger | undefined;
  let lastEvent = 0;

  function look(): void {
    if (existsSync(paths.ledger)) ledger ??= new Ledger(paths);
    for (const { id, runId, type, detail } of ledger?.runs.eventsAfter(lastEvent) ?? []) {
      lastEvent = id;
      const run = ledger?.runs.get(runId);
      if (run?.workspace !== workspace || type === "running") continue;
      const { model, text } = run.progress;
      const started = type === "queued" && `started on ${modelName(model)}`;
      const line = started || (type === "tool" ? `  ${detail}` : `${type}: ${detail || text}`);
      console.log(printable(`  ${run.label.padEnd(11)}${oneLine(line.replaceAll(`${workspace}/`, ""), 105)}`));
    }
  }

  const timer = setInterval(look, 100);
  return () => {
    clearInterval(timer);
    look();
    const runs = ledger?.runs.inWorkspace(workspace) ?? [];
    ledger?.close();
    return runs;
  };
}
