import { isUnmerged, unmergedBelow } from "../../crew/worktrees/run-worktree.ts";
import { redactWhole } from "../../guard/redact.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Request, Run, Status } from "../../ledger/run.ts";
import { oneLine } from "../../text/clip.ts";
import { plain } from "../../text/plain.ts";
import { describeVerification } from "../../verify/verification.ts";
import { nextStepFor } from "../reading/summary.ts";
import { SUMMARY_CHARS } from "./command.ts";

/** What the `notify` command reads. A field may be added but not changed. */
export interface Notification {
  event: "ended" | "waiting";
  status: Status;
  id: string;
  label: string;
  /** One line, with secrets hidden. */
  summary: string;
  /** What the user would type next. */
  command: string;
  workspace: string;
  /** Present where it waits. */
  request?: Pick<Request, "kind" | "id">;
}

export function notificationOf(ledger: Ledger, run: Run): Notification {
  const { id, label, status, workspace, progress } = run;
  const { request, verification, reason, text } = progress;
  const cause = reason && nextStepFor(ledger, run).cause;
  const outcome = cause ?? [verification && describeVerification(verification).split("\n")[0], text].join(" ");
  // Secrets are hidden first, because one that is cut in two would not be recognised.
  const summary = redactWhole(plain((request?.text ?? outcome).slice(0, SUMMARY_CHARS * 20))).text;
  return {
    event: request ? "waiting" : "ended",
    status,
    id,
    label,
    summary: oneLine(summary, SUMMARY_CHARS) || status,
    command: nextCommand(ledger, run),
    workspace,
    request: request && { kind: request.kind, id: request.id },
  };
}

function nextCommand(ledger: Ledger, run: Run): string {
  const { id, status, progress } = run;
  if (progress.request?.kind === "approval") return `crew approve ${progress.request.id}`;
  if (progress.request) return `crew send ${id} "ANSWER"`;
  if (status !== "completed") return nextStepFor(ledger, run).command;
  const unmerged = isUnmerged(run) ? id : unmergedBelow(ledger, id)[0];
  if (unmerged) return `crew merge ${unmerged}`;
  return `crew ${progress.changes?.diffstat ? "diff" : "log"} ${id}`;
}
