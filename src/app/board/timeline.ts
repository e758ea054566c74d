import type { WaitRecord } from "../../ledger/waits.ts";
import type { Span } from "../reading/time.ts";
import type { Wait } from "./shapes.ts";

export function waitsOf(records: readonly WaitRecord[], spans: ReadonlyMap<string, Span[]>): Wait[] {
  return records
    .filter(({ runIds }) => runIds.length > 0)
    .map(({ waiter, runIds, startedAt, endedAt }) => {
      // A killed process leaves its wait open. That ended when the runs did.
      const to = endedAt ?? Math.max(...runIds.map((id) => restAfter(startedAt, spans.get(id) ?? [])));
      return { waiter, runIds, from: startedAt, to: Number.isFinite(to) ? to : undefined };
    });
}

/** When the run next came to an end. */
function restAfter(time: number, spans: readonly Span[]): number {
  const last = spans.find(({ to = Infinity }, index) => to >= time && spans[index + 1]?.from !== to);
  return last && spans.some(({ from }) => from <= time) ? (last.to ?? Infinity) : time;
}
