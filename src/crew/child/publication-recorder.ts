import type { PlannedPublication } from "../../guard/publications.ts";
import type { Publication } from "../../ledger/run.ts";
import type { RunRecorder } from "./run-recorder.ts";

/** Records what a call is about to send out. Returns the way to say which of its command lines then failed. */
export function recordPublications(
  recorder: RunRecorder,
  sessionId: string,
  planned: readonly PlannedPublication[],
): (hasFailed: (request: number) => boolean) => void {
  if (planned.length === 0) return () => {};
  // One that was held is no longer left for the user.
  recorder.progress.notes = recorder.progress.notes.filter((note) => !note.startsWith(held(planned)));
  const added = planned.map(({ kind, command }): Publication => ({ kind, command, sessionId }));
  recorder.save({ publications: [...(recorder.progress.publications ?? []), ...added] });
  return (hasFailed) => {
    for (const [at, publication] of added.entries())
      if (hasFailed(planned[at]?.request ?? 0)) publication.failed = true;
    recorder.save();
  };
}

const held = (planned: readonly PlannedPublication[]) =>
  `The guard held ${planned.map(({ command }) => `\`${command}\``).join(", ")}.`;

export function heldNote(planned: readonly PlannedPublication[], id: string): string {
  return `${held(planned)} The user can run it, or give \`crew guard allow ${id}\` within the hour and have the run try again.`;
}
