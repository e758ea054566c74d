import { InvalidArgumentError } from "commander";
import { printable } from "../text/clip.ts";

export function say(text: string): void {
  console.log(printable(text));
}

/** JSON's own escapes leave out some of the characters that can drive a terminal. */
export function sayJson(value: unknown): void {
  say(JSON.stringify(value, null, 2));
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}
