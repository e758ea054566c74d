// What a wait says of the work that an earlier server began.
import type { Run } from "../ledger/run.ts";
import { clip } from "../text/clip.ts";
import { counted } from "../text/figures.ts";
import { fitting } from "../text/paging.ts";

/** It must fit beside a full page of results. */
const RESUMED_ROOM = 200;
const ABANDONED_ROOM = 6_000;

export function resumedNews(runs: readonly Run[]): object {
  if (runs.length === 0) return {};
  const labels = clip(runs.map(({ label }) => label).join(", "), RESUMED_ROOM);
  return {
    resumed: `The crew's server was restarted, and has resumed ${counted(runs.length, "subagent")}: ${labels}.`,
  };
}

export function isEmptyWait({ results, stillActive }: { results?: unknown[]; stillActive?: unknown[] }): boolean {
  return results?.length === 0 && stillActive?.length === 0;
}

/** They may be another conversation's, so they are named and not resumed. */
export function abandonedNews(runs: readonly Run[]): object {
  if (runs.length === 0) return {};
  const rows = runs
    .toSorted((a, b) => b.updatedAt - a.updatedAt)
    .map(({ id, label, status, workspace }) => ({ sessionId: id, label, status, workspace }));
  return {
    text: `This server has started nothing that is outstanding, but an earlier one left ${counted(runs.length, "subagent")} unread.`,
    earlier: fitting(rows, ABANDONED_ROOM),
    next: "If one is yours, get_subagent gives its result, and message_subagent resumes one that was interrupted.",
  };
}
