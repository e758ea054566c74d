import { useContext, useEffect } from "preact/hooks";
import type { Board } from "../../app/board/shapes.ts";
import { isActive } from "../../ledger/run.ts";
import { oneLine } from "../../text/clip.ts";
import { ConversationPane } from "./conversation.tsx";
import { subjectOf } from "./format.ts";
import { type Choice, Header } from "./header.tsx";
import { useBoard, useShortcuts } from "./hooks.ts";
import { Empty } from "./parts.tsx";
import { useRemembered } from "./remembered.ts";
import { focusRequest, leadsToRequest } from "./request-focus.ts";
import { PageDataContext } from "./source.ts";

export function App() {
  const isLive = Boolean(useContext(PageDataContext).act);
  const [choice, choose] = useRemembered<Choice>("choice", {});
  const { value: board, error } = useBoard(choice.conversation);
  const conversation = board?.scene;
  const title = titleOf(board);
  useShortcuts();
  useEffect(() => {
    document.title = title;
  }, [title]);

  return (
    <>
      <Header board={board} isStale={Boolean(error)} choice={choice} choose={choose} />
      {error && board && (
        <p class="banner fault" role="alert">
          {error} What you see may be out of date.
        </p>
      )}
      {board && !error && <Approvals approvals={board.approvals} choose={choose} />}
      {error && !board && (
        <Empty title="The crew cannot be shown" isFault>
          {error}
        </Empty>
      )}
      {board && !conversation && (
        <Empty title={`Nothing has run ${board.place ? `in ${board.place} ` : ""}yet`}>
          Ask Cline to use subagents, or try <code>crew run "your task"</code>. Runs appear here as they start.
        </Empty>
      )}
      {conversation && (
        <ConversationPane
          key={conversation.id}
          board={board}
          conversation={conversation}
          isLive={isLive && !error}
          runId={choice.runId}
          select={(runId) => choose({ conversation: conversation.id, runId })}
        />
      )}
    </>
  );
}

/** It can be read on a tab in the background. */
function titleOf(board?: Board): string {
  const active = board?.scene?.runs.filter(({ status, kind }) => isActive(status) && kind !== "workflow").length;
  const news = board?.approvals.length ? `${board.approvals.length} to approve` : active && `${active} active`;
  return [news, board?.place, "crew"].filter(Boolean).join(" · ");
}

function Approvals({ approvals, choose }: Pick<Board, "approvals"> & { choose(choice: Choice): void }) {
  const [first] = approvals;
  function review({ conversation, runId, request }: Board["approvals"][number]) {
    choose({ conversation, runId });
    focusRequest(request.id);
  }
  return (
    <div role="status">
      {first && (
        <p class="banner attention">
          <b>
            {oneLine(first.label, 40)} needs your approval
            {approvals.length > 1 && <span class="count">, and {approvals.length - 1} more</span>}
          </b>
          <code class="clipped">{subjectOf(first.request)}</code>
          <button type="button" aria-keyshortcuts="a" onClick={() => review(first)} {...leadsToRequest}>
            Review <kbd aria-hidden>a</kbd>
          </button>
        </p>
      )}
    </div>
  );
}
