import { fullId } from "../crew/run-id.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { clip } from "../text/clip.ts";
import { didYouMean } from "../text/suggest.ts";

const LISTED = 20;

/** The one of `runs` with this id, label or start of an id. Without a name, there must be only one. */
export function pickRun(runs: readonly Run[], name: string | undefined, noun: string): Run {
  const [run, ...others] = name ? matching(runs, name) : runs;
  if (run && others.length === 0) return run;
  if (run) throw new Error(`There are several. Give the id of one:\n${listRuns([run, ...others])}`);
  if (!name) throw new Error(`There is no ${noun} here.`);
  const names = runs.flatMap(({ id, label }) => [id, label]);
  throw new Error(`There is no ${noun} "${clip(name, 80)}" here.${didYouMean(name, names)}`);
}

function matching(runs: readonly Run[], name: string): Run[] {
  const wanted = name.trim().toLowerCase();
  const tests: ((run: Run) => boolean)[] = [
    ({ id }) => id === wanted,
    ({ label }) => label.toLowerCase() === wanted,
    ({ id }) => wanted !== "" && id.startsWith(fullId(wanted)),
  ];
  return tests.map((test) => runs.filter(test)).find((found) => found.length > 0) ?? [];
}

function listRuns(runs: readonly Run[]): string {
  const lines = runs
    .slice(-LISTED)
    .map(({ id, status, label, parentId }) => `  ${id}  ${status}  ${label}${parentId ? `, under ${parentId}` : ""}`);
  return [...lines, ...(runs.length > LISTED ? [`  and ${runs.length - LISTED} older`] : [])].join("\n");
}

/** The run that a person means: one of `here`, where an active one wins a shared label, or else any run by its id. */
export function findRun(ledger: Ledger, here: readonly Run[], name: string): Run {
  const active = here.filter(({ status, label }) => isActive(status) && label.toLowerCase() === name.toLowerCase());
  if (active.length === 1) return active[0] as Run;
  const elsewhere =
    matching(here, name).length === 0 && name.length > 3 ? ledger.runs.withIdStarting(fullId(name)) : [];
  return pickRun(elsewhere.length > 0 ? elsewhere : here, name, "run");
}
