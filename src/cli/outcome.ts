import type { RunReader } from "../app/reading/run-reader.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { plain } from "../text/plain.ts";
import { nextCommands } from "../view/changes.ts";
import { describeResult } from "../view/result.ts";
import { sayJson } from "./terminal.ts";
import { epilogueOf } from "./work/run-output.ts";

/** The last words of a command that has followed a run: its result, or how to find it again if it goes on. */
export function printOutcome(runs: RunReader, run: Run, json = false): void {
  if (isActive(run.status)) return void printGoesOn(runs, run, json);
  const unmerged = runs.unmergedBelow(run.id);
  const commands = nextCommands(run, unmerged).map(({ command }) => command);
  if (json) sayJson({ ...runs.workflowResult(run), nextCommands: commands });
  else console.log(plain(describeResult(run)));
  console.error(plain(epilogueOf(run, unmerged, runs.summary(run))));
}

/** Standard output gets the id alone, for a script. */
export function printGoesOn(runs: RunReader, run: Run, json = false): void {
  const { id, label, status, pid } = runs.summary(run);
  if (json) sayJson({ status, sessionId: id, workflow: label, pid });
  else console.log(id);
  console.error(
    plain(`${label} goes on in the background.\nTo follow it: crew attach ${id}\nTo stop it: crew stop ${id}`),
  );
}
