import type { Paths } from "../../cline/files/paths.ts";
import { unrecordedLine } from "../../view/changes.ts";
import { say, warn } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export function diffCommand(paths: Paths, name: string | undefined, { stat }: { stat?: boolean }): Promise<void> {
  return withRuns(paths, async (runs) => {
    const { id, progress } = await runs.findChanges(name);
    for (const line of unrecordedLine(progress.changes?.unrecorded)) warn(line);
    if (progress.worktree?.state === "lost") warn(`The worktree of ${id} was deleted with its unmerged work.`);
    if (progress.changes?.undone) warn(`${id} is undone, so these changes are not in your files.`);
    const [summary = "", ...files] = stat ? await runs.diffstat(id) : [await runs.diff(id)];
    const text = [...files, summary].join("\n");
    if (!text)
      console.error(`${id} has no ${progress.worktree?.state === "unmerged" ? "unmerged" : "recorded"} changes.`);
    // Into a pipe the patch goes exactly, so that it can be applied.
    else if (stat || process.stdout.isTTY) say(text.replace(/\r?\n/g, "\n").trimEnd());
    else process.stdout.write(text);
  });
}
