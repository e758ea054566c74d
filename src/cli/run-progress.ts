import { createLogUpdate } from "log-update";
import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { oneLine, printable } from "../text/clip.ts";
import { duration, spending } from "../text/figures.ts";
import { type StepState, stepStates } from "../workflow/outline.ts";

const TICK_MS = 200;
const LIVE_CHILDREN = 8;
const MARKS = { pending: "·", running: "▸", unfinished: "‖", failed: "✗", done: "✓" };
/** The events that a log is no better for. */
const QUIET = ["queued", "tool"];

/** Shows a workflow's progress on standard error, which leaves standard output to the result. Returns how to stop. */
export function showProgress(ledger: Ledger, runId: string, afterEvent: number): () => void {
  const isLive = process.stderr.isTTY && process.env.TERM !== "dumb";
  // Hiding the cursor would take a signal handler, and a kill would leave it hidden.
  const frame = isLive ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  const startedAt = Date.now();
  let lastEvent = afterEvent;

  function tick(): void {
    const elapsed = duration(Date.now() - startedAt);
    if (frame) frame(picture(ledger, runId, elapsed));
    else printEvents(elapsed);
  }

  function printEvents(elapsed: string): void {
    for (const event of ledger.runs.eventsUnder(runId, lastEvent)) {
      lastEvent = event.id;
      if (QUIET.includes(event.type) || event.runId === runId) continue;
      const asked = event.type === "waiting" ? approvalHint(ledger.runs.get(event.runId)) : "";
      const detail = event.detail && `${event.type === "check" ? "" : ":"} ${oneLine(event.detail, 300)}`;
      console.error(printable(`[${elapsed}] ${event.label}: ${event.type}${detail}${asked && ` (${asked})`}`));
    }
  }
  const timer = setInterval(tick, TICK_MS);
  return () => {
    clearInterval(timer);
    tick();
    frame?.done();
  };
}

function picture(ledger: Ledger, runId: string, elapsed: string): string {
  const run = ledger.runs.get(runId);
  const working = isActive(run.status) ? ledger.runs.active().filter(({ parentId }) => parentId === runId) : [];
  const children = working.toSorted((a, b) => Number(b.status === "waiting") - Number(a.status === "waiting"));
  const width = Math.max(20, (process.stderr.columns || 80) - 5);
  const childLine = (child: Run) =>
    // What the user is asked to approve is never shortened.
    child.progress.request
      ? `    ${child.label} asks: ${child.progress.request.text}\n      ${approvalHint(child)}`
      : `    ${oneLine(`${child.label}: ${child.progress.activity ?? child.status}`, width)}`;
  return printable(
    [
      ...stepStates(ledger, runId).map(stepLine),
      ...children.slice(0, LIVE_CHILDREN).map(childLine),
      ...(children.length > LIVE_CHILDREN ? [`    and ${children.length - LIVE_CHILDREN} more`] : []),
      ...(isActive(run.status) ? [`  ${elapsed}, ${spending(run.usage)}`] : []),
    ].join("\n"),
  );
}

function stepLine({ name, status, round, done, jobs }: StepState): string {
  return `  ${MARKS[status]} ${name}${jobs > 1 ? `  ${done}/${jobs}` : ""}${round > 0 ? `  round ${round + 1}` : ""}`;
}

function approvalHint({ progress: { request } }: Run): string {
  return request?.kind === "approval"
    ? `in another terminal: crew approve ${request.id}, or crew deny ${request.id}`
    : "";
}
