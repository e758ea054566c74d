import type { Forecast } from "../../../ledger/pilot.ts";
import type { Usage } from "../../../ledger/run.ts";

/** Files that differ by less cost alike, since each request also carries the prompt and the tools. */
const UNEVEN_BYTES = 2000;

/** What one item of a pilot took. */
export interface Sample extends Usage {
  seconds: number;
}

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

/**
 * The places of the items that go first. Files of uneven size are sorted into as many groups, and each group gives the
 * file nearest to its mean, so that the pilot's mean size is near that of all. Of other items the first are taken.
 */
export function choosePilot(sizes: readonly number[], count: number): number[] {
  const sorted = sizes.map((size, place) => ({ size, place })).sort((a, b) => a.size - b.size);
  if ((sorted.at(-1)?.size ?? 0) - (sorted[0]?.size ?? 0) < UNEVEN_BYTES) return [...sizes.keys()].slice(0, count);
  const edge = (group: number) => Math.round((group * sizes.length) / count);
  const chosen = Array.from({ length: count }, (_, index) => {
    const group = sorted.slice(edge(index), edge(index + 1));
    const mean = sum(group.map(({ size }) => size)) / group.length;
    return group.reduce((best, it) => (Math.abs(it.size - mean) < Math.abs(best.size - mean) ? it : best)).place;
  });
  return chosen.sort((a, b) => a - b);
}

/** For `items` more like the samples, of which `atOnce` run side by side. */
export function forecastOf(samples: readonly Sample[], items: number, atOnce: number): Forecast {
  const mean = (figure: "tokens" | "cost" | "seconds") => sum(samples.map((it) => it[figure])) / samples.length;
  const costs = samples.map(({ cost }) => cost * items);
  const slowest = Math.max(...samples.map(({ seconds }) => seconds));
  return {
    items,
    tokens: Math.round(mean("tokens") * items),
    cost: mean("cost") * items,
    costRange: [Math.min(...costs), Math.max(...costs)],
    unpriced: samples.some(({ unpriced }) => unpriced),
    // The step ends with a slow item that began when all the others had.
    seconds:
      (mean("seconds") * Math.max(0, items - atOnce)) / atOnce +
      (Math.min(items, atOnce) > 1 ? slowest : mean("seconds")),
  };
}
