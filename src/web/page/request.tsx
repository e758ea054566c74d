import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Request } from "../../ledger/run.ts";
import { editDiffOf } from "../../view/edit-diff.ts";
import { useRemembered } from "./remembered.ts";
import { requestShown } from "./request-focus.ts";
import type { RunActions } from "./run-actions.ts";

/** So that a click meant for what stood there before cannot land on a button that has just appeared. */
const SETTLE_MS = 500;
const NEAR_END_PX = 4;
const MARKS = { heading: "@", context: " ", added: "+", removed: "-" };

/** What a run waits for. It is never shortened, and can be approved only once its end has been in view. */
export function RequestCard({ request, actions }: { request: Request; actions?: RunActions }) {
  const { id, kind, text, gate } = request;
  const diff = useMemo(() => (kind === "approval" && !gate ? editDiffOf(text) : undefined), [text]);
  const asked = useRef<HTMLDivElement>(null);
  const [isRead, setRead] = useState(false);
  function noteEnd() {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = asked.current ?? {};
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) setRead(true);
  }
  useLayoutEffect(() => {
    requestShown(id);
    const observer = new ResizeObserver(noteEnd);
    observer.observe(asked.current as Element);
    return () => observer.disconnect();
  }, []);

  const call = gate ? `The step ${gate.step} waits for you` : `It asks to make this ${diff ? "edit" : "call"}`;
  return (
    <section
      id={`request-${id}`}
      class="notice attention request"
      aria-label={kind === "approval" ? "Approval" : "Question"}
    >
      <b>{kind === "approval" ? call : "It asks its parent"}</b>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled by keyboard */}
      <div class="asked" ref={asked} tabIndex={0} onScroll={noteEnd}>
        {diff ? (
          <div class="code patch">
            {diff.map((line, index) => (
              <div key={index} data-mark={MARKS[line.kind]}>
                {line.text || " "}
              </div>
            ))}
          </div>
        ) : (
          <pre>{text}</pre>
        )}
      </div>
      {kind === "approval" && actions && <Answers request={request} actions={actions} isRead={isRead} />}
    </section>
  );
}

function Answers({
  request: { id, gate },
  actions,
  isRead,
}: {
  request: Request;
  actions: RunActions;
  isRead: boolean;
}) {
  const [comment, setComment] = useRemembered(`comment ${id}`, "");
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  const hasComment = comment.trim() !== "";

  const answer = (action: "approve" | "deny", name: string, isAllowed = true) => {
    const isHeld = !isAllowed || !isSettled || actions.isBusy;
    return (
      // Not `disabled`, which Tab would pass over.
      <button
        type="button"
        class={action === "approve" ? "primary" : undefined}
        aria-disabled={isHeld}
        onClick={() => isHeld || actions.take({ action, request: id, ...(hasComment && { comment }) })}
      >
        {name} {id}
      </button>
    );
  };
  return (
    <>
      <div class="buttons">
        {/* An approval would drop what has been typed. */}
        {answer("approve", "Approve", isRead && !hasComment)}
        {answer("deny", hasComment ? "Send back" : "Deny")}
        {!isRead && <small>Scroll to its end to approve.</small>}
      </div>
      {gate?.sendsBackTo && (
        <textarea
          rows={2}
          aria-label="Comment"
          placeholder={`Or say what to change. It goes back to ${gate.sendsBackTo}.`}
          value={comment}
          onInput={({ currentTarget }) => setComment(currentTarget.value)}
        />
      )}
    </>
  );
}
