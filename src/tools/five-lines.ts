import { oneLine } from "../text/clip.ts";
import { plain } from "../text/plain.ts";

const LONGEST_SHOWN = 300;

/**
 * The TUI shows a result as indented JSON, cut after five lines, and a long text is one line that fills the screen. So
 * such a text goes last, and its start and size stand in its place.
 */
export function forFiveLines(result: object): object {
  const { text, ...rest } = result as { text?: unknown };
  if (typeof text !== "string" || text.length <= LONGEST_SHOWN) return result;
  const fields = Object.entries(rest).filter(([, value]) => value !== undefined);
  const size = fields.length < 3 ? { lines: text.split("\n").length, characters: text.length } : {};
  return {
    ...Object.fromEntries(fields.slice(0, 1)),
    begins: oneLine(plain(text.slice(0, 400)), 80),
    ...size,
    ...rest,
    text,
  };
}
