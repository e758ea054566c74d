import type { StatusChange } from "../../ledger/history.ts";
import { type ActiveStatus, isActive } from "../../ledger/run.ts";

/** `to` is absent while it lasts. */
export interface Period {
  from: number;
  to?: number;
}

export interface Span extends Period {
  status: ActiveStatus;
}

/** The stretches that one run spent in one active status. */
export function spansOf(changes: readonly StatusChange[]): Span[] {
  const spans: Span[] = [];
  for (const { status, at } of changes) {
    const last = spans.at(-1);
    if (last && last.to === undefined) {
      if (last.status === status) continue;
      last.to = at;
    }
    if (isActive(status)) spans.push({ status, from: at });
  }
  return spans;
}

/** A run's time over all its tasks, without the queue. It is the length of its bars on the page. */
export function timeIn(spans: readonly Span[], now: number): number {
  return spans.reduce((sum, { status, from, to = now }) => sum + (status === "queued" ? 0 : Math.max(0, to - from)), 0);
}
