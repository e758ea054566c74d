import { useContext } from "preact/hooks";
import type { Board } from "../../app/board/shapes.ts";
import type { ConversationDigest } from "../../ledger/history.ts";
import { oneLine } from "../../text/clip.ts";
import { counted, dayAndTime } from "./format.ts";
import { useResource } from "./hooks.ts";
import { NotifyButton } from "./notifications.tsx";
import { PageDataContext } from "./source.ts";
import { switchTheme } from "./theme.ts";

/** Without a conversation, the page follows the latest. */
export interface Choice {
  conversation?: string;
  runId?: string;
}

interface Props {
  board?: Board;
  isStale: boolean;
  choice: Choice;
  choose(choice: Choice): void;
}

export function Header({ board, isStale, choice, choose }: Props) {
  const isReport = !useContext(PageDataContext).act;
  const [latest] = board?.conversations ?? [];
  const nameOf = ({ label, runs, active, startedAt, workspace }: ConversationDigest) =>
    [
      board?.place ? "" : workspace.split(/[/\\]/).at(-1),
      oneLine(label, 40),
      counted(runs, "run") + (active > 0 ? `, ${active} active` : ""),
      dayAndTime(startedAt),
    ]
      .filter(Boolean)
      .join(" · ");

  return (
    <header class="top">
      <h1>crew</h1>
      {board && <span class="place clipped">{board.place ?? "every workspace"}</span>}
      {latest && (
        <select
          aria-label="Conversation"
          value={board?.scene?.id}
          onChange={({ currentTarget }) => choose({ conversation: currentTarget.value })}
        >
          {board?.conversations.map((conversation) => (
            <option key={conversation.id} value={conversation.id}>
              {nameOf(conversation)}
            </option>
          ))}
        </select>
      )}
      {latest && choice.conversation && choice.conversation !== latest.id && (
        <button type="button" onClick={() => choose({})}>
          Follow the latest
        </button>
      )}
      <span class="connection" data-state={isReport ? "report" : isStale ? "lost" : "live"}>
        {isReport ? board && <ReportNote at={board.now} /> : isStale ? "Offline" : "Live"}
      </span>
      {!isReport && <NotifyButton board={board} choose={choose} />}
      <button type="button" class="quiet" aria-label="Switch between light and dark" onClick={switchTheme}>
        <svg width="14" height="14" viewBox="0 0 14 14" aria-hidden="true">
          <circle cx="7" cy="7" r="6" fill="none" stroke="currentColor" />
          <path d="M7 1a6 6 0 0 1 0 12z" fill="currentColor" />
        </svg>
      </button>
    </header>
  );
}

function ReportNote({ at }: { at: number }) {
  const { value: hidden = 0 } = useResource<number>("hidden", at);
  return <>{`Read-only report of ${dayAndTime(at)}${hidden > 0 ? `, ${counted(hidden, "value")} hidden` : ""}`}</>;
}
