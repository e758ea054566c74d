import { useMemo, useState } from "preact/hooks";
import type { BoardRun, Changes, Detail } from "../../app/board/shapes.ts";
import { useResource } from "./hooks.ts";
import { Empty, Fold, Pending } from "./parts.tsx";
import { resultsByCall } from "./rows.ts";

const PAGE_LINES = 1000;
const OPEN_FILES = 10;

const WHEREABOUTS = {
  merged: "Its work was merged, and the patch was not kept.",
  discarded: "Its work was discarded.",
  lost: "Its worktree was deleted before its work was merged.",
  unmerged: "Its worktree cannot be read.",
  unchosen: "Its worktree cannot be read.",
  none: "Its changes were not recorded, so there is no patch.",
};

export function ChangesPanel({ run, detail }: { run?: BoardRun; detail: Detail }) {
  if (!run) return <Empty title="Only a subagent's changes are recorded" />;
  return <RunChanges run={run} detail={detail} />;
}

function RunChanges({ run, detail: { lines, messages } }: { run: BoardRun; detail: Detail }) {
  // Asking git is dear, so it is done only when the run may have changed something.
  const stamp = [messages, run.status, run.worktree, run.undone].join();
  const { value: changes, error } = useResource<Changes>(`runs/${run.id}/changes`, stamp);
  if (!changes) return <Pending error={error} />;
  const { patch, files, problem } = changes;
  if (patch) return <GitDiff patch={patch} caption={captionOf(run)} />;
  if (patch === "") return <Empty title="Its worktree has no unmerged changes" />;

  const edits = [...resultsByCall(lines)].flatMap(([call, { failed }]) => (call.edit && !failed ? call : []));
  if (files.length === 0 && edits.length === 0 && !problem) return <Empty title="It changed no files" />;
  return (
    <>
      <p class="caption">
        {run.kind === "workflow"
          ? "The files that its steps changed. Choose a step to see its edits."
          : `${WHEREABOUTS[run.worktree ?? "none"]} These are its changed files and the edits in its transcript, without what commands did.`}
      </p>
      {problem && <p class="problem">{problem}</p>}
      <div class="code files">{files.join("\n")}</div>
      {edits.map(({ tool = "", subject, edit = "" }, index) => (
        <Fold key={index} name={tool} subject={subject} startsOpen={index < OPEN_FILES}>
          <Patch text={edit} />
        </Fold>
      ))}
    </>
  );
}

function captionOf({ worktree, undone }: BoardRun): string {
  if (worktree === "unmerged") return "The unmerged changes in its worktree, as git reports them.";
  if (worktree === "unchosen") return "Another try was chosen. These changes stay in its worktree until crew clean.";
  return undone ? "These changes have been undone." : "What it changed in the files, without anyone else's edits.";
}

function GitDiff({ patch, caption }: { patch: string; caption: string }) {
  const files = useMemo(() => filesIn(patch), [patch]);
  return (
    <>
      <p class="caption">{caption}</p>
      {files.map(({ name, body, size }, index) => (
        <Fold key={name} name={name} note={size} startsOpen={index < OPEN_FILES}>
          <Patch text={body} />
        </Fold>
      ))}
    </>
  );
}

function filesIn(patch: string): { name: string; body: string; size: string }[] {
  // Only a newline ends a line of a patch. A multiline `^` would also take U+2028 for one.
  const parts = `\n${patch}`.split("\ndiff --git ").slice(1);
  return parts.map((part) => {
    const [names = "", ...lines] = part.replace(/\nGIT binary patch\n.*/s, "\nA binary file.").split("\n");
    const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
    const hunks = firstHunk < 0 ? [] : lines.slice(firstHunk);
    const header = lines.slice(0, lines.length - hunks.length).filter((line) => !/^(index |--- |\+\+\+ )/.test(line));
    const count = (mark: string) => hunks.filter((line) => line.startsWith(mark)).length;
    return {
      name: /^a\/(.+) b\/\1$/.exec(names)?.[1] ?? names,
      body: [...header, ...hunks].join("\n").replace(/\n$/, ""),
      size: `+${count("+")} −${count("-")}`,
    };
  });
}

export function Patch({ text }: { text: string }) {
  const [room, setRoom] = useState(PAGE_LINES);
  const lines = text.split("\n");
  return (
    <div class="code patch">
      {lines.slice(0, room).map((line, index) => (
        <div key={index} data-mark={line.charAt(0)}>
          {line || " "}
        </div>
      ))}
      {lines.length > room && (
        <button type="button" onClick={() => setRoom(room * 4)}>
          Show more ({(lines.length - room).toLocaleString()} lines left)
        </button>
      )}
    </div>
  );
}
