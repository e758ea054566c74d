import { modelName } from "../../crew/models/choice.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Request, type Run, type Status, type Usage, type WorktreeState } from "../../ledger/run.ts";
import type { Verification } from "../../verify/verification.ts";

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
  verification?: Verification;
  worktree?: WorktreeState["state"];
  /** Present where the user has taken its changes out. */
  undone?: true;
  /** Present where it has, or last had, a process of its own. */
  detached?: true;
  /** Of the process that hosts it, while it is active. */
  pid?: number;
  createdAt: number;
  updatedAt: number;
  /** Working time, without the queue. */
  elapsedMs: number;
}

/** What takes up a run that ended before its work was done. */
export function goOnCommand({ id, kind }: Pick<RunSummary, "id" | "kind">): string {
  return kind === "workflow" ? `crew run --resume ${id}` : `crew send ${id} "Go on."`;
}

export function summaryOf(ledger: Ledger, run: Run, now = Date.now()): RunSummary {
  const { id, label, status, parentId, conversation, workspace, createdAt, updatedAt, usage } = run;
  const { activity, request, reason, worktree, model, elapsedMs } = run.progress;
  const { kind = "subagent", preset, detached } = ledger.runs.spec(id);
  const isClockRunning = status === "running" || (status === "waiting" && !detached);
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
    reason,
    verification: run.progress.verification,
    worktree: worktree?.state,
    undone: run.progress.changes?.undone || undefined,
    detached: detached || undefined,
    pid: isActive(status) ? ledger.runs.pidOf(id) : undefined,
    createdAt,
    updatedAt,
    elapsedMs: elapsedMs + (isClockRunning ? Math.max(0, now - updatedAt) : 0),
    ...usage,
  };
}

/** What the user types to go on with a run that has not completed. `command` is `crew`, or `/crew` inside Cline. */
export function resumeCommandOf({ id, kind, detached }: RunSummary, command = "crew"): string {
  return kind === "workflow"
    ? `crew run --resume ${id}${detached ? " --detach" : ""}`
    : `${command} send ${id} "Go on."`;
}
