import type { BoardRun, ConversationView, TranscriptLine, Wait } from "../../app/board/shapes.ts";

export interface TimelineRow {
  id: string;
  label: string;
  depth: number;
  /** Absent for the conversation's parent. */
  run?: BoardRun;
  waits: Wait[];
}

/** `from` ended at this time, and so let `to` go on. */
export interface Link {
  from: string;
  to: string;
  at: number;
}

/** Each run below the one that started it. */
export function rowsOf({ id, hasParent, runs, waits }: ConversationView): TimelineRow[] {
  const known = new Set(runs.map((run) => run.id));
  const children = Map.groupBy(runs, ({ parentId }) => (parentId && known.has(parentId) ? parentId : id));
  const waitsBy = Map.groupBy(waits, ({ waiter }) => waiter);
  const below = (parent: string, depth: number): TimelineRow[] =>
    (children.get(parent) ?? []).flatMap((run) => [
      { id: run.id, label: run.label, depth, run, waits: waitsBy.get(run.id) ?? [] },
      ...below(run.id, depth + 1),
    ]);
  return hasParent ? [{ id, label: "Parent", depth: 0, waits: waitsBy.get(id) ?? [] }, ...below(id, 1)] : below(id, 0);
}

/** The runs that this one stood still for: by its own waits, or as a step that needs others. */
export function awaitedBy({ run, waits }: TimelineRow, { flows, runs }: ConversationView): Set<string> {
  const flow = flows.find(({ runId }) => runId === run?.parentId);
  const needs = flow?.steps.find(({ name }) => name === run?.step)?.waitsFor ?? [];
  const needed = runs.filter(({ parentId, step = "" }) => parentId === flow?.runId && needs.includes(step));
  return new Set([...waits.flatMap(({ runIds }) => runIds), ...needed.map(({ id }) => id)]);
}

/** One link for each wait and each need, from the run that held it up longest. */
export function linksOf({ runs, waits, flows }: ConversationView): Link[] {
  const byId = new Map(runs.map((run) => [run.id, run]));
  const byStep = Map.groupBy(runs, ({ parentId, step }) => `${parentId}/${step}`);

  const ofWaits = waits.flatMap(({ waiter, runIds, from, to }) => {
    const awaited = runIds.flatMap((id) => byId.get(id) ?? []);
    return to ? lastToEnd(awaited, waiter, from, to) : [];
  });
  const ofNeeds = flows.flatMap(({ runId, steps }) =>
    steps.flatMap(({ name, waitsFor }) => {
      const [first] = byStep.get(`${runId}/${name}`) ?? [];
      const reviewers = steps.flatMap((step) => (step.loopsTo === name ? step.name : []));
      const needed = [...waitsFor, ...reviewers].flatMap((need) => byStep.get(`${runId}/${need}`) ?? []);
      // Each pause before one of its spans was spent waiting, at first or in a later round.
      return (first?.spans ?? []).flatMap(({ from }, index, spans) => {
        const rested = spans[index - 1]?.to ?? 0;
        return first && rested < from ? lastToEnd(needed, first.id, rested, from) : [];
      });
    }),
  );
  return [...ofWaits, ...ofNeeds];
}

function lastToEnd(awaited: readonly BoardRun[], waiter: string, since: number, until: number): Link[] {
  const ends = awaited.flatMap(({ id, spans }) =>
    spans.flatMap(({ to: at }, index) => (at && spans[index + 1]?.from !== at ? { from: id, to: waiter, at } : [])),
  );
  const within = ends.filter(({ at }) => at >= since && at <= until);
  return within.sort((a, b) => b.at - a.at).slice(0, 1);
}

export function resultsByCall(lines: readonly TranscriptLine[]): Map<TranscriptLine, TranscriptLine> {
  // Some providers number their calls anew in each reply, so a result belongs to the latest call with its id.
  const calls = new Map<string | undefined, TranscriptLine>();
  const results = new Map<TranscriptLine, TranscriptLine>();
  for (const line of lines) {
    if (line.kind === "call") calls.set(line.callId, line);
    const call = line.kind === "result" && calls.get(line.callId);
    if (call) results.set(call, line);
  }
  return results;
}
