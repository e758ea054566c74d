import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { BoardRun, PageAction } from "../../app/board/shapes.ts";
import { isActive } from "../../ledger/run.ts";
import type { RunActions } from "./run-actions.ts";

interface Props {
  run: BoardRun;
  actions: RunActions;
  /** The digest of the unmerged patch that is on the screen. */
  shown?: string;
  showChanges(): void;
}

export function RunButton({ run, actions, shown, showChanges }: Props) {
  if (isActive(run.status)) return <Confirmed key="stop" name="Stop" action={{ action: "stop" }} actions={actions} />;
  const ofChanges = { actions, onArm: showChanges };
  if (run.worktree === "unmerged" || run.worktree === "unchosen")
    return (
      <Confirmed key="merge" name="Merge" action={shown ? { action: "merge", shown } : undefined} {...ofChanges} />
    );
  if (!run.hasLanded) return null;
  if (run.undone) return <Confirmed key="redo" name="Redo" action={{ action: "redo" }} {...ofChanges} />;
  return <Confirmed key="undo" name="Undo" action={{ action: "undo" }} {...ofChanges} />;
}

interface ConfirmedProps {
  name: string;
  /** Absent while there is nothing to confirm yet. */
  action?: PageAction;
  actions: RunActions;
  onArm?(): void;
}

/** Takes a second press, and starts again if its action changes in between. */
function Confirmed({ name, action, actions, onArm }: ConfirmedProps) {
  const [isArmed, setArmed] = useState(false);
  const subject = JSON.stringify(action);
  const earlier = useRef(subject);
  useLayoutEffect(() => {
    if (earlier.current && earlier.current !== subject) setArmed(false);
    earlier.current = subject;
  }, [subject]);
  const isHeld = actions.isBusy || (isArmed && !action);

  function press(event: MouseEvent) {
    // A double click is one decision.
    if (isHeld || event.detail > 1) return;
    if (isArmed && action) actions.take(action);
    else onArm?.();
    setArmed(!isArmed);
  }
  return (
    <button
      type="button"
      class={isArmed ? "primary" : undefined}
      aria-disabled={isHeld}
      onClick={press}
      onBlur={() => setArmed(false)}
    >
      {isArmed ? `Confirm ${name.toLowerCase()}` : name}
    </button>
  );
}
