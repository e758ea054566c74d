import type { BoardRun, Detail } from "../../app/board/shapes.ts";
import { isActive } from "../../ledger/run.ts";
import { oneLine } from "../../text/clip.ts";
import { useRemembered } from "./remembered.ts";
import type { RunActions } from "./run-actions.ts";

const STATES = {
  waiting: ["Waiting", "It reads this when its present call or request ends."],
  delivered: ["Delivered", ""],
  "not delivered": ["Not delivered", "It ended first, and reads this if it goes on."],
};

interface Props {
  run: BoardRun;
  sent?: Detail["sent"];
  actions?: RunActions;
}

/** What the user has said to the run, what came of their last action, and where they write. */
export function Composer({ run, sent = [], actions }: Props) {
  const outcome = actions?.outcome;
  return (
    <footer class="composer">
      <div role="status" class="outcomes">
        {sent.map(({ text, state }, index) => (
          <p key={index} class="sent" data-state={state}>
            <b>{STATES[state][0]}:</b> {oneLine(text, 200)} <small>{STATES[state][1]}</small>
          </p>
        ))}
        {outcome && <p class={outcome.failed ? "prose problem" : "prose"}>{outcome.text}</p>}
      </div>
      {actions && !(run.kind === "workflow" && isActive(run.status)) && <MessageForm run={run} actions={actions} />}
    </footer>
  );
}

function MessageForm({ run, actions }: { run: BoardRun; actions: RunActions }) {
  const [text, setText] = useRemembered(`message ${run.id}`, "");
  const hasEnded = !isActive(run.status);
  const purpose = run.request?.kind === "question" ? "Answer" : "Message";
  const isHeld = actions.isBusy || !text.trim();

  async function send(event: Event) {
    event.preventDefault();
    if (!isHeld && (await actions.take({ action: hasEnded ? "continue" : "message", text }))) setText("");
  }
  return (
    <form onSubmit={send}>
      <textarea
        rows={1}
        aria-label={purpose}
        aria-keyshortcuts="m"
        placeholder={hasEnded ? "What it should do next (m)" : `${purpose} this run (m)`}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && send(event)}
      />
      <button type="submit" disabled={isHeld}>
        {hasEnded ? "Continue" : "Send"}
      </button>
    </form>
  );
}
