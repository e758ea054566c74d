import type { BoardRun, TranscriptLine } from "../../app/board/shapes.ts";
import { isActive, type Request, type Status } from "../../ledger/run.ts";
import { oneLine } from "../../text/clip.ts";
import type { Verdict } from "../../verify/verification.ts";
import { editDiffOf } from "../../view/edit-diff.ts";

const DAY_AND_TIME = new Intl.DateTimeFormat([], {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});
const MINUTE = new Intl.DateTimeFormat([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const SECOND = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });
const DENIED = /^({"error":")?The user denied this call/;
const CUT_OFF = /^({"error":")?(The turn has ended|Command was stopped|(Command failed: )?This operation was aborted)/;

export const dayAndTime = DAY_AND_TIME.format;
export const minuteOf = MINUTE.format;
export const secondOf = SECOND.format;

export const percent = (share: number) => `${(share * 100).toFixed(3)}%`;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export const VERDICTS: Record<Verdict, string> = {
  verified: "verified",
  tests_changed: "tests changed",
  unverified: "unverified",
  failed: "checks failed",
};

/** What the user stopped or denied has not failed. */
export function statusOf({ status, endedBy }: BoardRun): Status {
  return endedBy ? "stopped" : status;
}

export function stateOf({ status, endedBy, request }: BoardRun): string {
  if (request) return request.kind === "approval" ? "needs approval" : "asks a question";
  return endedBy ?? status.replace("_", " ");
}

/** The few words beside a run's name in the list. */
export function remarkOf(run: BoardRun): string {
  const { status, activity, worktree, undone, verification } = run;
  if (status === "running" && activity) return activity;
  if (isActive(status)) return stateOf(run);
  const ending = status === "completed" ? verification && VERDICTS[verification.verdict] : stateOf(run);
  return [undone && "undone", worktree === "unmerged" && "unmerged", run.hasLost && "not chosen", ending]
    .filter(Boolean)
    .join(", ");
}

/** A request on one line. */
export function subjectOf({ text, gate }: Request): string {
  if (gate) return oneLine(text.split("\n")[0] ?? "", 200);
  const files = editDiffOf(text)?.filter(
    (line) => line.kind === "heading" && !/^(@@|\*\*\* (Begin|End))/.test(line.text),
  );
  return oneLine(files?.length ? `Edit: ${files.map((line) => line.text.replace("*** ", "")).join("; ")}` : text, 200);
}

/** How a call went, where it did not simply succeed. Without a result, it is under way or was cut off. */
export function callNoteOf(result: TranscriptLine | undefined, isUnderWay: boolean): string {
  if (!result) return isUnderWay ? "" : "stopped";
  if (!result.failed) return "";
  return DENIED.test(result.text) ? "denied" : CUT_OFF.test(result.text) ? "stopped" : "failed";
}
