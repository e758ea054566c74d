import type { BoardRun } from "../../app/board/shapes.ts";
import { duration } from "../../text/figures.ts";
import { minuteOf } from "./format.ts";

/** A pause this long, with no run active, is folded away. */
const LONG_PAUSE_MS = 60_000;
const SHORTEST_MS = 5_000;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];

export interface Scale {
  /** From 0 to 1 across the timeline. */
  at(time: number): number;
  /** A tick that follows a folded pause is a break. */
  ticks: { place: number; label: string; isBreak: boolean }[];
}

export function scaleOf(runs: readonly BoardRun[], now: number, mostTicks: number): Scale {
  const stretches = busyStretches(runs, now);
  const busy = stretches.reduce((sum, { from, to }) => sum + to - from, 0);
  const fold = Math.max(busy, SHORTEST_MS) * Math.min(0.03, 0.3 / stretches.length);
  let length = 0;
  const placed = stretches.map((stretch) => {
    const offset = length;
    length += stretch.to - stretch.from + fold;
    return { ...stretch, offset };
  });
  const total = Math.max(length, SHORTEST_MS);

  function at(time: number): number {
    const stretch = placed.findLast(({ from }) => from <= time);
    return stretch ? (stretch.offset + Math.min(time, stretch.to) - stretch.from) / total : 0;
  }

  const step = (TICK_SECONDS.find((seconds) => total / (seconds * 1000) <= mostTicks) ?? total / 2000) * 1000;
  const ticks: Scale["ticks"] = [];
  const room = 0.9 / mostTicks;
  for (const { from, to, offset } of placed) {
    for (let time = from; time <= to; time += step) {
      const place = at(time);
      const isStart = time === from;
      const neighbour = ticks.findLast((tick) => tick.label && place - tick.place < room);
      // The time at which work went on says more than an offset just before it.
      if (isStart && neighbour?.label.startsWith("+")) neighbour.label = "";
      const isCrowded = place > 1 - room / 2 || neighbour?.label;
      const label = isStart ? minuteOf(time) : `+${duration(time - from).replace(/ 0[ms]$/, "")}`;
      ticks.push({ place, label: isCrowded ? "" : label, isBreak: isStart && offset > 0 });
    }
  }
  return { at, ticks };
}

function busyStretches(runs: readonly BoardRun[], now: number): { from: number; to: number }[] {
  const stretches: { from: number; to: number }[] = [];
  for (const { from, to = now } of runs.flatMap(({ spans }) => spans).sort((a, b) => a.from - b.from)) {
    const last = stretches.at(-1);
    if (last && from - last.to < LONG_PAUSE_MS) last.to = Math.max(last.to, to);
    else stretches.push({ from, to: Math.max(from, to) });
  }
  return stretches;
}
