import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 100;

/** ` Did you mean "x"?` for the nearest of `names`, where one that begins as typed comes first. */
export function didYouMean(typed: string, names: readonly string[]): string {
  const wanted = typed.slice(0, LONGEST_NAME).toLowerCase();
  const [nearest] = names
    .map((name) => ({
      name,
      begins: name.toLowerCase().startsWith(wanted),
      steps: distance(wanted, name.toLowerCase()),
    }))
    .sort((a, b) => Number(b.begins) - Number(a.begins) || a.steps - b.steps);
  return nearest ? ` Did you mean "${nearest.name}"?` : "";
}
