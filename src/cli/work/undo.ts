import type { Paths } from "../../cline/files/paths.ts";
import { describeUndo } from "../../view/outcomes.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export async function undoCommand(paths: Paths, name: string | undefined, { redo }: { redo?: boolean }): Promise<void> {
  const { run, undo } = await withRuns(paths, (runs) => runs.undo(name, redo));
  say(describeUndo(run, undo, redo));
}
