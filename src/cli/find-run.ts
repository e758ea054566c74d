import type { Run } from "../ledger/run.ts";
import { clip } from "../text/clip.ts";
import { didYouMean } from "../text/suggest.ts";

const LISTED = 20;

/** The one of `runs` with this id, label or start of an id. Without a name, there must be only one. */
export function pickRun(runs: readonly Run[], name: string | undefined, noun: string): Run {
  const wanted = name?.trim().toLowerCase();
  const tests: ((run: Run) => boolean)[] = wanted
    ? [
        ({ id }) => id === wanted,
        ({ label }) => label.toLowerCase() === wanted,
        ({ id }) => id.startsWith(wanted) || id.startsWith(`crew_${wanted}`),
      ]
    : [() => true];
  const [run, ...others] = tests.map((test) => runs.filter(test)).find((found) => found.length > 0) ?? [];
  if (run && others.length === 0) return run;
  if (run) throw new Error(`There are several. Give the id of one:\n${listRuns([run, ...others])}`);
  if (!name) throw new Error(`There is no ${noun} here.`);
  const names = runs.flatMap(({ id, label }) => [id, label]);
  throw new Error(`There is no ${noun} "${clip(name, 80)}" here.${didYouMean(name, names)}`);
}

function listRuns(runs: readonly Run[]): string {
  const lines = runs.slice(-LISTED).map(({ id, status, label }) => `  ${id}  ${status}  ${label}`);
  return [...lines, ...(runs.length > LISTED ? [`  and ${runs.length - LISTED} older`] : [])].join("\n");
}
