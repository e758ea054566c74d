import { stripVTControlCharacters } from "node:util";
import type * as z from "zod";
import { unfencedLines } from "./fence.ts";
import { LineError } from "./line-error.ts";
import { mendYaml } from "./mend-yaml.ts";
import { shapeOf } from "./shape.ts";
import { conform, type Located, type Tree } from "./tree.ts";
import { yamlTree } from "./yaml-tree.ts";

export { LineError, locate } from "./line-error.ts";

const TAB_WIDTHS = [2, 4, 8];

/** Parses a YAML mapping against `schema`, as people type it. docs/presets.md lists what that covers. */
export function parseYaml<T extends z.ZodType>(text: string, schema: T, firstLine = 1): z.output<T> {
  return parseYamlWithLines(text, schema, firstLine).value;
}

/** Also gives the line of each key. */
export function parseYamlWithLines<T extends z.ZodType>(text: string, schema: T, firstLine = 1): Located<z.output<T>> {
  const lines = unfencedLines(withoutInvisibles(text)).map((line) => line.trimEnd());
  const tabbed = lines.findIndex((line) => line.startsWith("\t"));
  const read = (width: number) => {
    const untabbed =
      tabbed === -1 ? lines : lines.map((line) => line.replace(/^\t+/, (tabs) => " ".repeat(width * tabs.length)));
    return conform(treeOf(untabbed, schema, firstLine), schema);
  };

  if (tabbed === -1 || !lines.some((line) => line.startsWith(" "))) return read(2);

  // Among spaces, a tab has whichever width makes sense of the file.
  const faults: unknown[] = [];
  const [first, ...others] = TAB_WIDTHS.flatMap((width) => {
    try {
      return read(width);
    } catch (error) {
      faults.push(error);
      return [];
    }
  });
  if (!first) throw faults[0];
  const spaceless = ({ value }: Located<unknown>) => JSON.stringify(value).replace(/ +/g, "");
  if (others.every((other) => spaceless(other) === spaceless(first))) return first;
  throw new LineError(firstLine + tabbed, "the meaning depends on the width of this tab. Indent with spaces");
}

/** What comes along from a web page or a terminal, and would hide a key. */
function withoutInvisibles(text: string): string {
  const plain = text.includes("\u001B") ? stripVTControlCharacters(text) : text;
  return plain.replace(/[\u00A0\u202F\u2007]/g, " ").replace(/[\u200B\uFEFF]/g, "");
}

function treeOf(lines: readonly string[], schema: z.ZodType, firstLine: number): Tree {
  const read = (isBroken: boolean) => yamlTree(mendYaml(lines, shapeOf(schema), firstLine, isBroken), firstLine);
  // Repeated lines of dialogue are valid YAML to the reader, though they belong to the description.
  if (lines.some((line) => /^(user|assistant):/i.test(line))) return read(true);
  try {
    return read(false);
  } catch {
    return read(true);
  }
}
