import type { BoardRun, PageAction } from "../../app/board/shapes.ts";
import type { Status } from "../../ledger/run.ts";

/** What the server answered to an action, and how the run stood when that was taken. */
export interface Outcome {
  action: PageAction["action"];
  text: string;
  failed: boolean;
  status: Status;
  deeds: number;
}

/** These are refused because the run has moved on, so their refusal stays. */
const FOR_ACTIVE_RUNS = ["stop", "message", "approve", "deny"];

/** The run can move on from a terminal too. Of most actions, the run itself shows that they worked. */
export function stillHolds(outcome: Outcome, { status, undone }: BoardRun, deeds: number): boolean {
  if (FOR_ACTIVE_RUNS.includes(outcome.action)) return outcome.failed;
  if (outcome.status !== status) return false;
  // A refusal says what to do next, which a rebase, a merge or an undo since then has outdated.
  if (outcome.failed) return outcome.deeds === deeds;
  if (outcome.action === "undo") return Boolean(undone);
  return (outcome.action === "merge" || outcome.action === "redo") && !undone;
}
