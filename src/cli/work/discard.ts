import type { RunControl } from "../../app/run-control.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { messageOf, UsageError } from "../../system/errors.ts";
import { counted } from "../../text/figures.ts";
import { diffstatLines } from "../../view/changes.ts";
import { confirm } from "../confirm.ts";
import { say, warn } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export async function discardCommand(
  paths: Paths,
  name: string | undefined,
  options: { all?: boolean; yes?: boolean },
) {
  if ((name === undefined) === !options.all) throw new UsageError("Give either the id of a run, or --all.");
  await withRuns(paths, (runs) => (name === undefined ? discardAll(runs, options.yes) : discard(runs, name)));
}

async function discard(runs: RunControl, name: string): Promise<void> {
  if (!name) throw new UsageError("The id is empty.");
  say(`Discarded the worktree of ${(await runs.discard(name)).id}.`);
}

async function discardAll(runs: RunControl, yes = false): Promise<void> {
  const doomed = runs.discardable();
  if (doomed.length === 0) return say("No ended run here has unmerged work.");
  for (const { id, label } of doomed) {
    const diffstat = await runs.diffstat(id).catch((error) => [`It cannot be read: ${messageOf(error)}`]);
    say([`${label} (${id})`, ...diffstatLines(diffstat).map((line) => `  ${line}`)].join("\n"));
  }
  const question = `Delete the unmerged work of ${counted(doomed.length, "run")} for good?`;
  if (!yes && !(await confirm(question, "discard it"))) return say("Nothing was discarded.");
  for (const { id } of doomed)
    await discard(runs, id).catch((error) => {
      warn(messageOf(error));
      process.exitCode = 1;
    });
}
