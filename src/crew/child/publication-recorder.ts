import type { PlannedPublication } from "../../guard/publications.ts";
import { quoted } from "../../guard/shell/shell.ts";
import type { Publication } from "../../ledger/run.ts";
import type { Shell } from "../../shell/shell.ts";
import type { RunRecorder } from "./run-recorder.ts";
import type { ChildGuard } from "./runner.ts";

/** The variables that carry a workflow's values into its commands. */
const WORKFLOW_VALUE = /^CREW_(INPUT|ITEM|VALUE_\d+)$/;

/** For the user's own commands, such as checks: they are not screened, and what they send out is named all the same. */
export function namingPublications(shell: Shell, guard: ChildGuard, recorder: RunRecorder, runId: string): Shell {
  return {
    async run(command, options) {
      options.signal.throwIfAborted();
      const assignments = Object.entries(options.env).flatMap(([name, value = ""]) =>
        WORKFLOW_VALUE.test(name) && command.includes(name) ? `${name}=${quoted(value)}\n` : [],
      );
      const planned = guard.publicationsOf(assignments.join("") + command, options.cwd);
      const markFailed = recordPublications(recorder, runId, planned);
      const ended = await shell.run(command, options);
      markFailed(() => ended.code !== 0);
      return ended;
    },
  };
}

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
