import type { Paths } from "../cline/files/paths.ts";
import { pickRun } from "../crew/find-run.ts";
import { discardRun, mergeRun, requireWorktree } from "../crew/worktrees/merging.ts";
import { diffstatOf, isUnmerged } from "../crew/worktrees/run-worktree.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Run } from "../ledger/run.ts";
import { onlyTheUserCan } from "./only-user.ts";
import { say } from "./terminal.ts";
import { withLedger } from "./with-ledger.ts";
import { currentWorkspace } from "./workspace.ts";

export function diffCommand(paths: Paths, name: string | undefined, { stat }: { stat?: boolean }): Promise<void> {
  return withLedger(paths, async (ledger) => {
    const run = runNamed(ledger, name);
    const worktree = requireWorktree(ledger, run.id, process.env);
    const text = stat ? stated(diffstatOf(await worktree.changes())) : await worktree.diff();
    if (!text) console.error(`${run.id} has no unmerged changes.`);
    // Into a pipe the patch goes exactly, so that it can be applied.
    else if (stat || process.stdout.isTTY) say(text.replace(/\r?\n/g, "\n").trimEnd());
    else process.stdout.write(text);
  });
}

export function mergeCommand(paths: Paths, name: string | undefined, { rebase }: { rebase?: boolean }): Promise<void> {
  onlyTheUserCan("merge from the command line (an agent has merge_subagent)");
  return withLedger(paths, async (ledger) => {
    const { id, progress } = runNamed(ledger, name);
    const merge = await mergeRun(ledger, id, process.env, rebase);
    if (merge.outcome === "nothing") return say(`${id} has no changes left to merge.`);
    if (merge.outcome === "merged" && merge.into)
      return say(`Merged ${id} into the worktree of ${merge.into}. To bring it here: crew merge ${merge.into}`);
    if (merge.outcome === "merged")
      return say(`${stated(merge.diffstat)}\nMerged ${id}. Nothing was staged or committed.`);
    const remedy = merge.rebased
      ? `They now hold conflict markers in ${progress.worktree?.path}. Resolve them there, then merge again.`
      : `\`crew merge ${id} --rebase\` moves the conflict into its worktree. Or ask Cline to have it rebase.`;
    throw new Error(`Your files were not changed, because these conflict:\n  ${merge.files.join("\n  ")}\n${remedy}`);
  });
}

export function discardCommand(paths: Paths, name: string): Promise<void> {
  onlyTheUserCan("discard a subagent's work");
  return withLedger(paths, async (ledger) => {
    const { id } = runNamed(ledger, name);
    await discardRun(ledger, id, process.env);
    say(`Discarded the worktree of ${id}.`);
  });
}

/** A full id reaches any workspace, because the checkout that a run came from may be gone. */
function runNamed(ledger: Ledger, name?: string): Run {
  const here = ledger.runs.inWorkspace(currentWorkspace());
  const unmerged = here.filter(isUnmerged);
  const isOnlyMerged = name !== undefined && !unmerged.some(({ label }) => label.toLowerCase() === name.toLowerCase());
  return (
    ledger.runs.find(name ?? "") ??
    (isOnlyMerged ? pickRun(here, name, "run") : pickRun(unmerged, name, "unmerged work"))
  );
}

function stated([summary = "", ...files]: readonly string[]): string {
  return [...files, summary].join("\n");
}
