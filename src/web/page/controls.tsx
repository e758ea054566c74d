import { useContext, useEffect, useState } from "preact/hooks";
import type { BoardRun, PageAction } from "../../app/board/shapes.ts";
import { isActive, type Request } from "../../ledger/run.ts";
import { messageOf } from "../../system/errors.ts";
import { PageDataContext } from "./source.ts";

/** So that a click meant for what stood there before cannot land on a button that has just appeared. */
const SETTLE_MS = 500;

export interface RunActions {
  isBusy: boolean;
  outcome?: { text: string; failed: boolean };
  /** Resolves to whether it worked. */
  take(action: PageAction): Promise<boolean>;
}

/** Nothing in a report. */
export function useActions(runId: string, isLive: boolean): RunActions | undefined {
  const { act } = useContext(PageDataContext);
  const [state, setState] = useState<Omit<RunActions, "take">>({ isBusy: false });
  if (!act) return undefined;
  return {
    ...state,
    isBusy: state.isBusy || !isLive,
    async take(action) {
      setState({ isBusy: true });
      const outcome = await act(runId, action).then(
        (text) => ({ text, failed: false }),
        (error) => ({ text: messageOf(error), failed: true }),
      );
      setState({ isBusy: false, outcome });
      return !outcome.failed;
    },
  };
}

function useSettled(): boolean {
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  return isSettled;
}

export function RunButtons({ run, actions }: { run: BoardRun; actions: RunActions }) {
  if (isActive(run.status)) return <Confirmed key="stop" action="stop" name="Stop" actions={actions} />;
  return run.worktree === "unmerged" ? <Confirmed key="merge" action="merge" name="Merge" actions={actions} /> : null;
}

/** Takes a second press. */
function Confirmed({ action, name, actions }: { action: "stop" | "merge"; name: string; actions: RunActions }) {
  const [isArmed, setArmed] = useState(false);
  function press(event: MouseEvent) {
    // A double click is one decision.
    if (actions.isBusy || event.detail > 1) return;
    if (isArmed) actions.take({ action });
    setArmed(!isArmed);
  }
  return (
    <button
      type="button"
      class={isArmed ? "primary" : undefined}
      aria-disabled={actions.isBusy}
      onClick={press}
      onBlur={() => setArmed(false)}
    >
      {isArmed ? `Confirm ${action}` : name}
    </button>
  );
}

/** The call is never shortened, and the buttons come after its end. */
export function Question({ request: { id, kind, text }, actions }: { request: Request; actions?: RunActions }) {
  const isSettled = useSettled();
  useEffect(() => {
    if (document.activeElement?.id === "review") document.getElementById(`request-${id}`)?.focus();
  }, [id]);
  const answer = (action: "approve" | "deny", name: string) => (
    <button
      type="button"
      class={action === "approve" ? "primary" : undefined}
      disabled={!isSettled || actions?.isBusy}
      onClick={() => actions?.take({ action, request: id })}
    >
      {name} {id}
    </button>
  );
  return (
    <section
      id={`request-${id}`}
      tabIndex={-1}
      class="notice attention"
      aria-label={kind === "approval" ? "Approval" : "Question"}
    >
      <b>{kind === "approval" ? "It asks to make this call" : "It asks its parent"}</b>
      <pre>{text}</pre>
      {kind === "approval" && actions && (
        <div class="buttons">
          {answer("approve", "Approve")}
          {answer("deny", "Deny")}
        </div>
      )}
    </section>
  );
}

export function Composer({ run, actions }: { run: BoardRun; actions: RunActions }) {
  const [text, setText] = useState("");
  const { outcome, isBusy } = actions;
  // Words that were being typed outlast the run.
  const isOpen = run.kind !== "workflow" && (isActive(run.status) || text !== "");
  const purpose = run.request?.kind === "question" ? "Answer" : "Message";

  async function send(event: Event) {
    event.preventDefault();
    if (!isBusy && text.trim() && (await actions.take({ action: "message", text }))) setText("");
  }

  return (
    <footer class="composer">
      <p role="status" class={outcome?.failed ? "problem" : undefined}>
        {outcome?.text}
      </p>
      {isOpen && (
        <form onSubmit={send}>
          <textarea
            rows={1}
            aria-label={purpose}
            aria-keyshortcuts="m"
            placeholder={`${purpose} this run (m)`}
            value={text}
            onInput={({ currentTarget }) => setText(currentTarget.value)}
            onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && send(event)}
          />
          <button type="submit" disabled={isBusy || !text.trim()}>
            Send
          </button>
        </form>
      )}
    </footer>
  );
}
