import { InvalidArgumentError } from "commander";
import { messageOf } from "../system/errors.ts";
import { withoutLogCommands } from "../text/ci-log.ts";
import { printable } from "../text/clip.ts";

/** Text that can drive neither a terminal nor the job of GitHub Actions that reads this process's output. */
function inert(text: string): string {
  return process.env.GITHUB_ACTIONS ? withoutLogCommands(printable(text)) : printable(text);
}

export function say(text: string): void {
  console.log(inert(text));
}

/** JSON's own escapes leave out some of the characters that can drive a terminal. */
export function sayJson(value: unknown): void {
  // Escaped here, so that `inert` has nothing to change in a value.
  say(JSON.stringify(value, null, 2).replaceAll("##[", "##\\u005b"));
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
  console.error(inert(messageOf(fault)));
}

export function examples(...commands: string[]): string {
  return `\nExamples:\n  ${commands.join("\n  ")}`;
}

/** The words as one text. A lone dash stands for standard input. */
export async function readWords(words: readonly string[]): Promise<string> {
  return words.join(" ") === "-" ? (await import("node:stream/consumers")).text(process.stdin) : words.join(" ");
}
