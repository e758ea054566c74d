import type { Paths } from "../../cline/files/paths.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export function diffCommand(paths: Paths, name: string | undefined, { stat }: { stat?: boolean }): Promise<void> {
  return withRuns(paths, async (runs) => {
    const { id } = runs.findWork(name);
    const [summary = "", ...files] = stat ? await runs.diffstat(id) : [await runs.diff(id)];
    const text = [...files, summary].join("\n");
    if (!text) console.error(`${id} has no unmerged changes.`);
    // Into a pipe the patch goes exactly, so that it can be applied.
    else if (stat || process.stdout.isTTY) say(text.replace(/\r?\n/g, "\n").trimEnd());
    else process.stdout.write(text);
  });
}
