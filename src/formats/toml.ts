import { parse, TomlError } from "smol-toml";
import type * as z from "zod";
import { unfencedLines } from "./fence.ts";
import { LineError } from "./line-error.ts";
import { conform, type Located, type Tree } from "./tree.ts";

const MAX_LOCATED_KEYS = 100;

/** Parses a TOML table against `schema`, with the same leeway for keys and keywords as YAML gets. */
export function parseTomlWithLines<T extends z.ZodType>(text: string, schema: T): Located<z.output<T>> {
  const lines = unfencedLines(text.replaceAll("\u00A0", " "));
  const lineOf = (key: string) => lines.findIndex((line) => line.startsWith(key)) + 1;
  const treeOf = (value: unknown, line: number): Tree => {
    if (Array.isArray(value)) return { line, items: value.map((item) => treeOf(item, line)) };
    if (typeof value !== "object" || value === null || value instanceof Date) return { line, value };
    // The parser keeps no lines, so those of the top keys are looked up.
    const entries = Object.entries(value).map(([key, it], index): [string, Tree] => [
      key,
      treeOf(it, (line === 0 && index < MAX_LOCATED_KEYS && lineOf(key)) || line || 1),
    ]);
    return { line: line || 1, entries };
  };
  try {
    return conform(treeOf(parse(lines.join("\n")), 0), schema);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new LineError(error.line, `not valid TOML: ${cause}`);
  }
}
