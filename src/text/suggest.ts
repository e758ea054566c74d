import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 100;
/** Fewer letters than this begin too many names to point at one. */
const SHORTEST_PART = 4;
/** From this length on, two slips still leave a name recognisable. */
const LONG_NAME = 8;

/** ` Did you mean "x"?` for the nearest of `names`. Nothing where none is near, because a model acts on a guess. */
export function didYouMean(typed: string, names: readonly string[]): string {
  const name = nearest(typed, names);
  return name === undefined ? "" : ` Did you mean "${name}"?`;
}

/** The name that `typed` is a slip for, or else a part of, or a longer form of. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  const wanted = typed.slice(0, LONGEST_NAME);
  const [best] = names
    .map((name) => ({ name, isSlip: isMistyped(wanted, name) }))
    .filter(({ name, isSlip }) => isSlip || isPartOf(wanted, name) || addsWordTo(wanted, name))
    .map((it) => ({ ...it, steps: distance(folded(wanted), folded(it.name)) }))
    .sort((a, b) => Number(b.isSlip) - Number(a.isSlip) || a.steps - b.steps);
  return best?.name;
}

/** One letter off, or two swapped. */
export function isSlipFor(typed: string, name: string): boolean {
  if (Math.abs(typed.length - name.length) > 1) return false;
  const steps = distance(typed, name);
  return steps === 1 || (steps === 2 && [...typed].sort().join() === [...name].sort().join());
}

function isMistyped(typed: string, name: string): boolean {
  // A shared folder or file ending does not make two names alike.
  const folder = typed.slice(0, typed.lastIndexOf("/") + 1);
  const start = name.startsWith(folder) ? folder.length : 0;
  const [a = "", b = ""] = [typed, name].map((it) => folded(it.slice(start).replace(/(?<=.)\.[a-z]{1,4}$/i, "")));
  const length = Math.max(a.length, b.length);
  if (a === b) return true;
  if (length < SHORTEST_PART && a.length === b.length) return false;
  return (Math.min(a.length, b.length) > 0 && isSlipFor(a, b)) || (length >= LONG_NAME && distance(a, b) <= 2);
}

/** The start of the name or of one of its later words: `retry` of `retries`, `reviewer` of `code-reviewer`. */
function isPartOf(typed: string, name: string): boolean {
  const part = folded(typed);
  if (part.length < SHORTEST_PART) return false;
  const starts = [...name.matchAll(/^|(?<=[-_\s/:.])|(?<=\p{Ll})(?=\p{Lu})/gu)];
  return starts.some(({ index }) =>
    [part, part.replace(/y$/, "ies")].some((it) => folded(name.slice(index)).startsWith(it)),
  );
}

/** A long name with more after it: `beforeToolCall` for `beforeTool`. */
function addsWordTo(typed: string, name: string): boolean {
  return name.length >= LONG_NAME && typed.startsWith(name) && /^[-_\p{Lu}]/u.test(typed.slice(name.length));
}

/** Without case, dashes, underscores, spaces and full-width forms. */
export function folded(word: string): string {
  return word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[-_\s]/g, "");
}
