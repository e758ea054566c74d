import type { RunReader } from "../app/reading/run-reader.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { plain } from "../text/plain.ts";
import { nextCommands } from "../view/changes.ts";
import { describeResult } from "../view/result.ts";
import { say, sayJson, warn } from "./terminal.ts";
import type { ReviewFlags } from "./work/review-flags.ts";
import { isForFindings, reportReview } from "./work/review-output.ts";
import { epilogueOf } from "./work/run-output.ts";

/** The last words of a command that has followed a run: its result, or how to find it again if it goes on. */
export function printOutcome(runs: RunReader, run: Run, flags: ReviewFlags = {}): void {
  const { json, format, failOn } = flags;
  if (isActive(run.status)) {
    // A review that is left running has not passed.
    if (failOn) process.exitCode ||= 1;
    return void printGoesOn(runs, run, json);
  }
  const unmerged = runs.unmergedBelow(run.id);
  const commands = nextCommands(run, unmerged).map(({ command }) => command);
  if (json) sayJson({ ...runs.workflowResult(run), nextCommands: commands });
  else if (!format) say(plain(describeResult(run)));
  warn(plain(epilogueOf(run, unmerged, runs.summary(run))));
  if (isForFindings(flags)) reportReview(runs.review(run), flags);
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
