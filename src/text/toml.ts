import { parse, TomlError } from "smol-toml";
import type * as z from "zod";
import { unfencedLines } from "./fence.ts";
import { LineError } from "./line-error.ts";
import { conform, type Located, type Tree } from "./tree.ts";

/** Parses a TOML table against `schema`, with the same leeway for keys and keywords as YAML gets. */
export function parseTomlWithLines<T extends z.ZodType>(text: string, schema: T): Located<z.output<T>> {
  const lines = unfencedLines(text.replaceAll("\u00A0", " "));
  const keyLines = new Map(
    lines.map((line, index) => [/^\s*([\w-]+)\s*=/.exec(line)?.[1], index + 1] as const).reverse(),
  );
  const treeOf = (value: unknown, line: number): Tree => {
    if (Array.isArray(value)) return { line, items: value.map((item) => treeOf(item, line)) };
    if (typeof value !== "object" || value === null || value instanceof Date) return { line, value };
    return { line, entries: Object.entries(value).map(([key, it]) => [key, treeOf(it, keyLines.get(key) ?? line)]) };
  };
  try {
    return conform(treeOf(parse(lines.join("\n")), 1), schema);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new LineError(error.line, `not valid TOML: ${cause}`);
  }
}
