import { describePublications } from "../crew/delivery/publications.ts";
import type { Run } from "../ledger/run.ts";

const SHOWN_FILES = 30;

/** The summary and then the files, of what the run has put in place or keeps in its worktree. */
function diffstatIn({ progress: { changes, worktree } }: Run): string[] {
  return (worktree && worktree.state !== "discarded" ? worktree.diffstat : changes?.diffstat) ?? [];
}

/** The commands that show, bring home or take back the run's changes. `unmerged` are the runs below it with such work. */
export function nextCommands(run: Run, unmerged: readonly string[]) {
  const { id, progress } = run;
  const isUnmerged = progress.worktree?.state === "unmerged" || progress.worktree?.state === "unchosen";
  const hasChanges = diffstatIn(run).length > 0;
  const commands = [
    (hasChanges || isUnmerged) && { purpose: "To see the changes", command: `crew diff ${id}` },
    hasChanges &&
      !isUnmerged &&
      !progress.branch?.commands &&
      (progress.changes?.undone
        ? { purpose: "To put them back", command: `crew undo --redo ${id}` }
        : { purpose: "To take them out", command: `crew undo ${id}` }),
    ...[...(isUnmerged ? [id] : []), ...unmerged].map((id) => ({
      purpose: "To apply unmerged work",
      command: `crew merge ${id}`,
    })),
  ];
  return commands.flatMap((command) => command || []);
}

/** A diffstat for a person: the files, then the summary. */
export function diffstatLines([summary, ...files]: readonly string[]): string[] {
  const more = files.length > SHOWN_FILES ? [`and ${files.length - SHOWN_FILES} more`] : [];
  return summary ? [...[...files.slice(0, SHOWN_FILES), ...more].map((line) => `  ${line}`), summary] : [];
}

export function unrecordedLine(files: readonly string[] = []): string[] {
  const more = files.length > SHOWN_FILES ? ` and ${files.length - SHOWN_FILES} more` : "";
  return files.length > 0
    ? [`It may have changed these too, and an undo cannot reach them: ${files.slice(0, SHOWN_FILES).join(", ")}${more}`]
    : [];
}

/** What every run ends with. */
export function describeChanges(run: Run, unmerged: readonly string[]): string[] {
  const sent = describePublications(run.progress.publications);
  return [
    ...diffstatLines(diffstatIn(run)),
    ...unrecordedLine(run.progress.changes?.unrecorded),
    ...(sent ? [sent] : []),
    ...nextCommands(run, unmerged)
      .slice(0, SHOWN_FILES)
      .map(({ purpose, command }) => `${purpose}: ${command}`),
  ];
}
