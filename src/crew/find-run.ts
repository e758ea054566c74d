import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { FOUND_AT_MOST } from "../ledger/search.ts";
import { clip, oneLine } from "../text/clip.ts";
import { plain } from "../text/plain.ts";
import { didYouMean, nearest } from "../text/suggest.ts";
import { fullId, withoutPrefix } from "./run-id.ts";

const LISTED = 12;
const LABEL_CHARS = 60;
/** A shorter name could be the start of an id by chance. */
const SHORTEST_ID = 4;

export interface RunSearch {
  /** Which runs may be meant at all. Default: any. */
  reaches?(run: Run): boolean;
  /** Settle a shared label, each in turn. Default: an active run wins. */
  preferences?: readonly ((run: Run) => boolean)[];
  /** Words the error for a name that fits no run, and says that a model chose the name. */
  missing?(name: string): string;
}

export const isActiveRun = ({ status }: Run): boolean => isActive(status);

/** A label as the ledger keeps it. */
export function labelOf(text: string): string {
  return oneLine(plain(text), LABEL_CHARS);
}

export function withLabel(runs: readonly Run[], name: string): Run[] {
  const wanted = labelOf(name).toLowerCase();
  return runs.filter(({ label }) => label.toLowerCase() === wanted);
}

/** The one of `runs` with this id, label or start of an id. Without a name, there must be only one. */
export function pickRun(runs: readonly Run[], name: string | undefined, noun: string): Run {
  const run = onlyOne(name ? matching(runs, name) : runs);
  if (run) return run;
  throw new Error(
    name ? `There is no ${noun} "${clip(name, 80)}" here.${hint(runs, name)}` : `There is no ${noun} here.`,
  );
}

/** The run that a person or a model means: one of `here` by its label or id, or else any other by its id. */
export function findRun(ledger: Ledger, here: readonly Run[], name: string, search: RunSearch = {}): Run {
  const { reaches = () => true, preferences = [isActiveRun], missing } = search;
  const mayBeId = withoutPrefix(fullId(name)) !== "" && name.trim().length >= SHORTEST_ID;
  const labelled = withLabel(here, name);
  // A step may have its workflow's name, as in build. The name then stands for the whole.
  const ids = new Set(labelled.map(({ id }) => id));
  const isWhole = ({ id, parentId }: Run) => !(parentId && ids.has(parentId) && ledger.runs.spec(id).kind === "step");
  const preferred = [...preferences, isWhole].reduce(
    (runs, test) => (runs.some(test) ? runs.filter(test) : runs),
    labelled,
  );
  const exact = ledger.runs.find(name.trim().toLowerCase());
  let found = exact ? [exact] : preferred.length === 1 ? preferred : labelled;
  if (found.length === 0 && (mayBeId || !missing)) found = matching(here, name);
  if (found.length === 0 && mayBeId) found = ledger.runs.withIdStarting(fullId(name), FOUND_AT_MOST).filter(reaches);
  const run = onlyOne(found);
  if (run && reaches(run)) return run;
  const shown = clip(name, 80);
  throw new Error(`${missing?.(shown) ?? `There is no run "${shown}" here.`}${hint(here.filter(reaches), name)}`);
}

function matching(runs: readonly Run[], name: string): Run[] {
  const wanted = name.trim().toLowerCase();
  const candidates = [
    runs.filter(({ id }) => id === wanted),
    withLabel(runs, name),
    runs.filter(({ id }) => wanted !== "" && id.startsWith(fullId(wanted))),
  ];
  return candidates.find((found) => found.length > 0) ?? [];
}

function onlyOne(runs: readonly Run[]): Run | undefined {
  if (runs.length <= 1) return runs[0];
  const lines = runs
    .slice(-LISTED)
    .map(({ id, status, label, parentId }) => `  ${id}  ${status}  ${label}${parentId ? `, under ${parentId}` : ""}`);
  if (runs.length > LISTED)
    lines.push(`  and ${runs.length < FOUND_AT_MOST ? "" : "at least "}${runs.length - LISTED} older`);
  throw new Error(`There are several. Give the id of one:\n${lines.join("\n")}`);
}

/** Ids are compared without the prefix that they all share. */
function hint(runs: readonly Run[], name: string): string {
  const code = nearest(
    withoutPrefix(fullId(name)),
    runs.map(({ id }) => withoutPrefix(id)),
  );
  return code
    ? ` Did you mean "${fullId(code)}"?`
    : didYouMean(
        name,
        runs.map(({ label }) => label),
      );
}
