import { stripVTControlCharacters } from "node:util";
import { printable } from "./clip.ts";

/** A model's or a tool's output for a terminal: without escape sequences, and with any other control character shown. */
export function plain(text: string): string {
  return printable(stripVTControlCharacters(text).replace(/\r\n?/g, "\n"));
}
