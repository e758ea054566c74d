import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type * as z from "zod";
import { describeIssues, fieldsAt } from "./issues.ts";

/** A fault at a known line of a file. */
export class LineError extends Error {
  readonly line: number;

  constructor(line: number, message: string) {
    super(message);
    this.line = line;
  }
}

/** `path:line: cause`, or `path: cause` where no line is to blame. */
export function locate(path: string, error: unknown): string {
  return `${path}${error instanceof LineError ? `:${error.line}` : ""}: ${(error as Error).message}`;
}

/** Parses a YAML mapping against `schema`. Keys match whatever their case, dashes and underscores. */
export function parseYaml<T extends z.ZodType>(text: string, schema: T, firstLine = 1): z.output<T> {
  return parseYamlWithLines(text, schema, firstLine).value;
}

/** Also gives the line of the key at a path, or of the nearest key above it, for faults that are found later. */
export function parseYamlWithLines<T extends z.ZodType>(
  text: string,
  schema: T,
  firstLine = 1,
): { value: z.output<T>; lineOf(path: readonly PropertyKey[]): number } {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line + firstLine - 1;
  const untabbed = text.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
  const document = parseDocument(untabbed, { lineCounter, prettyErrors: false });
  const [fault] = document.errors;
  if (fault) throw new LineError(lineAt(fault.pos[0]), `not valid YAML: ${fault.message}`);

  const lines = new Map<string, number>();
  (function normalise(node: unknown, path: string[]) {
    for (const [index, item] of (isSeq(node) ? node.items : []).entries())
      if (isNode(item)) lines.set([...path, index].join("."), lineAt(item.range?.[0] ?? 0));
    if (!isMap(node)) return;
    const known = Object.keys(fieldsAt(schema, path));
    for (const { key, value } of node.items) {
      if (!isScalar(key)) continue;
      const name = known.find((field) => folded(field) === folded(String(key.value))) ?? String(key.value);
      const place = [...path, name].join(".");
      const line = lineAt(key.range?.[0] ?? 0);
      if (lines.has(place)) throw new LineError(line, `"${place}" is given twice`);
      lines.set(place, line);
      key.value = name;
      normalise(value, [...path, name]);
    }
  })(document.contents, []);

  // A key with nothing after it means the same as no key.
  const parsed = schema.safeParse(document.toJS({ reviver: (_, value) => value ?? undefined }) ?? {});
  const lineOf = (path: readonly PropertyKey[]) =>
    path.map((_, index) => lines.get(path.slice(0, index + 1).join("."))).findLast(Boolean) ?? firstLine;
  if (parsed.success) return { value: parsed.data, lineOf };
  const [{ path, message } = { path: [], message: "" }] = describeIssues(parsed.error, schema);
  throw new LineError(lineOf(path), message);
}

function folded(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, "");
}
