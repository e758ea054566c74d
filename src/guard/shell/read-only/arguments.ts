import { UNKNOWN } from "../../action.ts";

/**
 * Stands for a computed argument that could be anything, an option too. In these checks `UNKNOWN` stands for computed
 * text that is known to be no option. A word that may split is given twice, so that a count of operands holds.
 */
export const ANYTHING = "\uE001";

export interface Surroundings {
  /** Whether the project has a file whose path fits. */
  hasFile(path: RegExp): boolean;
  /** Whether the command's input is a list in which no word is an option. */
  isFedNames(): boolean;
  isReadOnly(script: string): boolean;
}

/** Whether a program only looks, given these arguments. */
export type ArgumentCheck = (args: string[], around: Surroundings) => boolean;

/** A file whose name, or a word of it, would be taken for an option. */
export const NAMED_LIKE_OPTION = /(^|[/\s])-/;

export const isComputed = (arg: string): boolean => arg.includes(UNKNOWN) || arg.includes(ANYTHING);

export const without =
  (pattern: RegExp) =>
  (args: readonly string[]): boolean =>
    !args.some((arg) => pattern.test(arg));

/** The check of a program whose arguments, joined by spaces, must begin as `allowed` does and hold nothing `barred`. */
export const startingWith =
  (allowed: RegExp, barred?: RegExp) =>
  (args: readonly string[]): boolean =>
    allowed.test(`${args.map((arg) => arg.replace(/\s/g, "_")).join(" ")} `) && !args.some((arg) => barred?.test(arg));

/** One entry for each name in a row's key. */
export const byName = <T>(rows: Record<string, T>): [string, T][] =>
  Object.entries(rows).flatMap(([names, row]) => names.split(" ").map((name): [string, T] => [name, row]));
