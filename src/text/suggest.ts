import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 100;

/** ` Did you mean "x"?` for the nearest of `names`, or nothing where there are none. */
export function didYouMean(typed: string, names: readonly string[]): string {
  const wanted = typed.slice(0, LONGEST_NAME).toLowerCase();
  const [nearest] = names
    .map((name) => ({ name, steps: distance(wanted, name.toLowerCase()) }))
    .sort((a, b) => a.steps - b.steps);
  return nearest ? ` Did you mean "${nearest.name}"?` : "";
}
