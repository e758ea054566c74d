import type { Sent } from "../app/run-control.ts";
import type { Undo } from "../crew/changes/undo-run.ts";
import type { Merge } from "../crew/worktrees/merging.ts";
import type { Run } from "../ledger/run.ts";
import { plain } from "../text/plain.ts";
import { diffstatLines, unrecordedLine } from "./changes.ts";

const VERBS = { sent: "Sent to", answered: "Answered", continued: "Continued" };

export function describeSent({ run, outcome }: Sent, name = run.label): string {
  return `${VERBS[outcome]} ${plain(name)}.`;
}

/** Throws for a conflict or a hold, which are failures to the user. */
export function describeMerge(run: Run, merge: Merge): string {
  return [describeOutcome(run, merge), ...("ignored" in merge ? [merge.ignored] : [])].join("\n");
}

function describeOutcome({ id, progress }: Run, merge: Merge): string {
  if (merge.outcome === "nothing") return `${id} has no changes left to merge.`;
  if (merge.outcome === "merged") {
    const merged = merge.into
      ? `Merged ${id} into the worktree of ${merge.into}. To bring it here: crew merge ${merge.into}`
      : `${merge.diffstat[0]}\nMerged ${id}. Nothing was staged or committed. To take it out again: crew undo ${id}`;
    return merge.replaced ? `${merged}\n${merge.replaced}` : merged;
  }
  if (merge.outcome === "held")
    throw new Error(
      `The merge is held, and your files were not changed. ${merge.reason}\n${merge.remedy}\nThe work is kept for \`crew merge ${id}\`.`,
    );
  const remedy = merge.rebased
    ? `They hold conflict markers in ${progress.worktree?.path}. Resolve them there, then merge again.`
    : `\`crew merge ${id} --rebase\` moves the conflict into its worktree. Or ask Cline to have it rebase.`;
  throw new Error(`Your files were not changed, because these conflict:\n  ${merge.files.join("\n  ")}\n${remedy}`);
}

/** Throws for a conflict or a hold, as `describeMerge` does. */
export function describeUndo({ id, label, progress }: Run, undo: Undo, redo = false): string {
  if (undo.outcome === "held") throw new Error(`Your files were not changed. ${undo.reason}\n${undo.remedy}`);
  if (undo.outcome === "conflict")
    throw new Error(
      `Your files were not changed, because other edits to these conflict:\n  ${undo.files.join("\n  ")}\n` +
        `\`crew diff ${id}\` shows the run's changes. Undo a later run first, or set your own edits aside.`,
    );
  const name = `${label} (${id})`;
  const done = {
    nothing: `${name} ${progress.changes?.undone ? "is already undone" : `has no changes to ${redo ? "put back" : "undo"}`}.`,
    undone: `Anything that you saved while one of its commands was working counts as its change.\nUndid ${name}. To put its changes back: crew undo --redo ${id}`,
    redone: `Put back the changes of ${name}.`,
  };
  const diffstat = undo.outcome === "nothing" ? [] : diffstatLines(undo.diffstat);
  return [...diffstat, ...unrecordedLine(undo.unrecorded), done[undo.outcome]].join("\n");
}
