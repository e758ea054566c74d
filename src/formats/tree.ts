import type * as z from "zod";
import { clip } from "../text/clip.ts";
import { folded } from "../text/suggest.ts";
import { isBlank, withoutBlanks } from "./blanks.ts";
import { describeIssues } from "./issues.ts";
import { LineError } from "./line-error.ts";
import { fieldNamed, type Shape, shapeOf } from "./shape.ts";

/** A parsed document with its lines. A value's line is that of its key. */
export type Tree = { line: number } & (Scalar | { items: Tree[] } | { entries: [string, Tree][] });

interface Scalar {
  value: unknown;
  /** A number as it was typed. */
  digits?: string;
}

export interface Located<T> {
  value: T;
  /** The line of the key at a path, or of the nearest key above it, for faults that are found later. */
  lineOf(path: readonly PropertyKey[]): number;
}

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

const SPARSE = new WeakSet<z.ZodType>();

/** Marks a loose object whose many fields are all optional and without defaults. */
export function sparse<T extends z.ZodObject>(schema: T): T {
  SPARSE.add(schema);
  return schema;
}

/** Checks a document against `schema`, whatever the spelling of the keys, keywords and numbers that the schema knows. */
export function conform<T extends z.ZodType>(tree: Tree, schema: T): Located<z.output<T>> {
  const lines = new Map<string, number>();

  function dataOf(node: Tree, shape: Shape, place: string): unknown {
    lines.set(place, node.line);
    const below = (key: string | number) => (place ? `${place}.${key}` : String(key));
    if ("value" in node) return scalarOf(node, shape);
    if ("items" in node) {
      const itemShape = shapeOf(shape.item);
      // Blank items go before the rest are numbered, so that a fault is found on its own line.
      const items = node.items.filter((item) => !(shape.item && "value" in item && isBlank(item.value)));
      if (items.length === 0 && node.items.length > 0) return [undefined];
      return items.map((item, index) => dataOf(item, itemShape, below(index)));
    }
    const data = new Map<string, unknown>();
    for (const [key, child] of node.entries) {
      const field = fieldNamed(shape, key);
      const name = field ?? key;
      const value = dataOf(child, shapeOf(field ? shape.fields[field] : shape.value), below(name));
      const matters = field !== undefined || shape.value !== undefined || shape.types.has("unknown");
      if (value === undefined && data.has(name)) continue;
      if (matters && data.get(name) !== undefined && data.get(name) !== value)
        throw new LineError(child.line, `"${clip(below(name), 80)}" is given twice`);
      data.set(name, value);
    }
    return Object.fromEntries(data);
  }

  const written = dataOf(tree, shapeOf(schema), "");
  const data = isBlank(written) ? {} : (withoutBlanks(written, schema, "person") as object);
  const lineOf = (path: readonly PropertyKey[]) =>
    path.map((_, index) => lines.get(path.slice(0, index + 1).join("."))).findLast(Boolean) ?? tree.line;
  const quick = sparselyParsed(data, schema);
  if (quick) return { value: quick as z.output<T>, lineOf };
  const parsed = schema.safeParse(data);
  if (parsed.success) return { value: parsed.data, lineOf };
  const [{ path, message } = { path: [], message: "" }] = describeIssues(parsed.error, schema);
  throw new LineError(lineOf(path), message);
}

/** Checks only the keys that are there. Nothing on a fault. */
function sparselyParsed(data: object, schema: z.ZodType): object | undefined {
  if (!SPARSE.has(schema) || data.constructor !== Object) return undefined;
  const { fields } = shapeOf(schema);
  const checked: Record<string, unknown> = { ...data };
  for (const key of Object.keys(checked)) {
    const parsed = Object.hasOwn(fields, key) ? fields[key]?.safeParse(checked[key]) : undefined;
    if (parsed?.success === false) return undefined;
    if (parsed) checked[key] = parsed.data;
  }
  return checked;
}

function scalarOf({ value, digits }: Scalar, { types, words, item, keepsDigits }: Shape): unknown {
  if (types.size === 0 || types.has("unknown")) return value;
  if (value === null) return undefined;
  if (typeof value !== "string") {
    const isWanted = types.has(typeof value) || !types.has("string") || (item && typeof value === "number");
    return isWanted ? value : String((keepsDigits && digits) || value);
  }
  if (types.has("string")) return value;
  const word = folded(value).replace(/\.$/, "");
  const keyword =
    words.find((known) => folded(known) === word) ?? (types.has("boolean") ? BOOLEANS.get(word) : undefined);
  if (keyword !== undefined) return keyword;
  if (types.has("number")) return numberIn(value) ?? value;
  return item && !types.has("enum") ? [scalarOf({ value }, shapeOf(item))] : value;
}

/** `1,500` stays text, and so is refused: it is one and a half in much of the world. */
function numberIn(text: string): number | undefined {
  const digits = text.normalize("NFKC").trim();
  const isPlain = /^(\d+(\.\d+)?|\d{1,3}([_ ]\d{3})+|\d{1,3}(,\d{3}){2,})$/.test(digits);
  return isPlain ? Number(digits.replace(/[_ ,]/g, "")) : undefined;
}
