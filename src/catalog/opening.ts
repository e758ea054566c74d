import { lstatSync, realpathSync } from "node:fs";
import { oneLine } from "../text/clip.ts";

const SEARCHED_CHARS = 4000;
const DESCRIPTION_CHARS = 200;
const NOT_PROSE = /<!--.*?(-->|$)|```.*?(```|$)|<\/?[\w-]+>/gs;
const HEADING = /^ *#+ +(.*)$/gm;

/** A description for a file that gives none: its first paragraph of prose, or else its first heading. */
export function openingOf(body: string, path: string): string {
  // Listings go to the model, so a link to a file such as `.env` must not show how that file begins.
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() && !/\.md$/i.test(realpathSync(path))) return "";
  const text = body.slice(0, SEARCHED_CHARS).replace(NOT_PROSE, "\n\n");
  const paragraphs = text.replace(HEADING, "").split(/\n\s*\n/);
  const [heading] = text.matchAll(HEADING);
  const opening = paragraphs.find((it) => /\p{L}/u.test(it)) ?? heading?.[1] ?? "";
  return oneLine(opening.replace(/^\s*[>*-] |\*\*/gm, ""), DESCRIPTION_CHARS);
}
