import { parseJson } from "../../system/attempt.ts";

/** A line that opens an object or a list, unlike `[warn] …`. */
const OPENING = /^(\{\s*["}]|\[\s*([\]["{]|(-?[\d.]+|true|false|null)\s*(,|\]\s*$)))/m;
const CLOSINGS = /[\]}][ \t\r]*$/gm;
const TRIED_CLOSINGS = 10;

/** The one JSON value that a command printed. Other lines, such as a banner or a warning, may stand around it. */
export function jsonIn(output: string): unknown {
  const whole = parseJson(output);
  const start = output.search(OPENING);
  if (whole !== undefined || start === -1) return whole;
  for (const { index } of [...output.matchAll(CLOSINGS)].slice(-TRIED_CLOSINGS).reverse()) {
    const value = parseJson(output.slice(start, index + 1));
    // The first of several values would pass for all of them.
    if (value !== undefined) return OPENING.test(output.slice(index + 1)) ? undefined : value;
  }
  return undefined;
}
