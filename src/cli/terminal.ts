import { InvalidArgumentError } from "commander";
import { messageOf } from "../system/errors.ts";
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

export function parseDollars(text: string): number {
  const dollars = /^\$?(\d+\.?\d*|\.\d+)$/.test(text.trim()) ? Number(text.replace("$", "")) : 0;
  if (dollars === 0) throw new InvalidArgumentError("Give an amount of US dollars above 0, such as 2.50.");
  return dollars;
}

export function warn(fault: unknown): void {
  console.error(printable(messageOf(fault)));
}

export function examples(...commands: string[]): string {
  return `\nExamples:\n  ${commands.join("\n  ")}`;
}

/** The words as one text. A lone dash stands for standard input. */
export async function readWords(words: readonly string[]): Promise<string> {
  return words.join(" ") === "-" ? (await import("node:stream/consumers")).text(process.stdin) : words.join(" ");
}
