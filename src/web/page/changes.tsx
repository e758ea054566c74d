import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { BoardRun, Changes, Detail } from "../../app/board/shapes.ts";
import { isActive } from "../../ledger/run.ts";
import { useResource, useTicks } from "./hooks.ts";
import { Empty, Fold, Pending } from "./parts.tsx";
import { filesIn } from "./patch-files.ts";
import { resultsByCall } from "./rows.ts";

const PAGE_LINES = 1000;
const OPEN_FILES = 10;
const REFRESH_MS = 2000;

const WHEREABOUTS = {
  merged: "Its work was merged, and the patch was not kept.",
  discarded: "Its work was discarded.",
  lost: "Its worktree was deleted before its work was merged.",
  unmerged: "Its worktree cannot be read.",
  unchosen: "Its worktree cannot be read.",
  none: "Its changes were not recorded, so there is no patch.",
};

interface Props {
  run: BoardRun;
  detail: Detail;
  isLive: boolean;
  hasUnmergedBelow: boolean;
  /** Hears the digest of the unmerged patch that is on the screen, and nothing when there is none. */
  onShown(digest?: string): void;
}

export function ChangesPanel({ run, ...rest }: Omit<Props, "run"> & { run?: BoardRun }) {
  if (!run) return <Empty title="Only a subagent's changes are recorded" />;
  return <RunChanges run={run} {...rest} />;
}

function RunChanges({ run, detail: { lines, messages }, isLive, hasUnmergedBelow, onShown }: Props) {
  // Asking git is dear, so it is done only when the run may have changed something. Commands and the user change
  // files without a word to the ledger.
  const ticks = useTicks(REFRESH_MS, isLive && (isActive(run.status) || run.worktree === "unmerged"));
  const stamp = [messages, run.status, isActive(run.status) || run.updatedAt, ticks].join();
  const { value: changes, error } = useResource<Changes>(`runs/${run.id}/changes`, stamp);
  useLayoutEffect(() => {
    onShown(changes?.digest);
    return () => onShown(undefined);
  }, [changes?.digest]);
  if (!changes) return <Pending error={error} />;
  const { patch, files, problem } = changes;
  if (patch) return <GitDiff patch={patch} caption={captionOf(run)} />;
  if (patch === "") return <Empty title="Its worktree has no unmerged changes" />;

  const edits = [...resultsByCall(lines)].flatMap(([call, { failed }]) => (call.edit && !failed ? call : []));
  if (files.length === 0 && edits.length === 0 && !problem) {
    if (hasUnmergedBelow)
      return <Empty title="Nothing is merged yet">The work is in the worktrees of the runs below it.</Empty>;
    return <Empty title={isActive(run.status) ? "It has changed no files yet" : "It changed no files"} />;
  }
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
