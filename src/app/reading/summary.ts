import { modelName } from "../../crew/models/choice.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Request, type Run, type Status, type Usage, type WorktreeState } from "../../ledger/run.ts";
import type { Verification } from "../../verify/verification.ts";
import { withGatesAnswered } from "../../workflow/run/gate-step.ts";
import { type UserEnding, userEndingOfRun } from "../../workflow/run/user-endings.ts";
import { type EndedRun, type NextStep, nextStepOf, withoutToolAdvice } from "./next-step.ts";
import { unreadMessages } from "./sent-messages.ts";
import { spansOf, timeIn } from "./time.ts";

/** A run as every view shows it. `crew status --json` prints these, so a field may be added but not changed. */
export interface RunSummary extends Usage {
  id: string;
  label: string;
  status: Status;
  kind: "subagent" | "workflow" | "step";
  preset: string;
  model: string;
  parentId: string | null;
  conversation: string;
  workspace: string;
  /** What it is doing now. */
  activity?: string;
  /** What it waits for. */
  request?: Request;
  /** Why it ended, where it did not complete. */
  reason?: string;
  /** Present where it counts as failed only because the user stopped or denied a part of it. */
  endedBy?: UserEnding;
  /** Present where it ended before its work was done. */
  next?: NextStep;
  /** How many of the user's messages it has yet to read. */
  unread?: number;
  verification?: Verification;
  worktree?: WorktreeState["state"];
  /** Present where the user has taken its changes out. */
  undone?: true;
  /** Present where it has, or last had, a process of its own. */
  detached?: true;
  /** Of the process that hosts it, while it is active. */
  pid?: number;
  /** The worker that has it, or last had it. */
  worker?: string;
  createdAt: number;
  updatedAt: number;
  /** Over all its tasks, without the queue. */
  elapsedMs: number;
}

export function summaryOf(
  ledger: Ledger,
  run: Run,
  now = Date.now(),
  spans = spansOf(ledger.history.statusChangesOf(run.id)),
): RunSummary {
  const { id, label, status, parentId, conversation, workspace, createdAt, updatedAt, usage } = run;
  const { activity, request, reason, worktree, model } = run.progress;
  const { kind = "subagent", preset, detached } = ledger.runs.spec(id);
  const isComplete = status === "completed";
  return {
    id,
    label,
    status,
    kind,
    preset,
    model: modelName(model),
    parentId,
    conversation,
    workspace,
    activity,
    request,
    reason: reason && withoutToolAdvice(reason),
    endedBy: userEndingOfRun(status, reason),
    next: isComplete || isActive(status) ? undefined : nextStepFor(ledger, run),
    unread: (!isComplete && unreadMessages(ledger, id).length) || undefined,
    verification: run.progress.verification,
    worktree: worktree?.state,
    undone: run.progress.changes?.undone || undefined,
    detached: detached || undefined,
    pid: isActive(status) ? ledger.runs.pidOf(id) : undefined,
    worker: run.progress.worker,
    createdAt,
    updatedAt,
    elapsedMs: timeIn(spans, now),
    ...usage,
  };
}

export function nextStepFor(ledger: Ledger, run: Run): NextStep {
  const { kind = "subagent", limits, detached } = ledger.runs.spec(run.id);
  const { changes } = run.progress;
  const isOpen = (gateId: string) => ledger.workflows.openGates().some(({ job }) => job.gate.id === gateId);
  const reason = run.progress.reason && withGatesAnswered(run.progress.reason, isOpen);
  const own: EndedRun = { ...run, kind, limits, detached, reason, undone: changes?.undone };
  const workflow = kind === "step" && run.parentId ? ledger.runs.find(run.parentId) : undefined;
  if (!workflow) return nextStepOf(own);
  // Its workflow has gone on without it.
  if (workflow.status === "completed") return nextStepOf({ ...own, kind: "subagent" });
  const { cause, advice } = nextStepOf(own);
  const next = nextStepFor(ledger, workflow);
  return {
    ...next,
    cause,
    advice: isActive(workflow.status)
      ? "Wait until its workflow has ended."
      : (advice ?? (next.advice && `For another step: ${next.advice}`)),
  };
}
