import type * as z from "zod";
import { type Shape, shapeOf } from "./shape.ts";

/** A person means the `[]` or `0` that they type. A model fills with them the options that it does not want. */
export type Author = "person" | "model";

const KEEPS_EMPTY = new WeakSet<z.ZodType>();

/** Marks a field whose empty text, list or map says something, such as "no tools". Only `null` is absent there. */
export function keepsEmpty<T extends z.ZodType>(field: T): T {
  KEEPS_EMPTY.add(field);
  return field;
}

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

/**
 * `data` without the keys and items that say nothing, at every depth that `schema` describes. No schema then needs to
 * allow for a blank, and spreading the result over defaults leaves them in force.
 */
export function withoutBlanks(data: unknown, schema: z.ZodType | undefined, author: Author): unknown {
  const shape = shapeOf(schema);
  if (Array.isArray(data) && !isOpaque(schema)) {
    const items = data.map((item) => withoutBlanks(item, shape.item, author));
    return items.filter((item) => !isBlank(item) && (isOpaque(shape.item) || !isEmptyMap(item)));
  }
  if (!isMap(data) || !(shape.types.has("object") || (shape.value && !isOpaque(shape.value)))) return data;
  return Object.fromEntries(
    Object.entries(data).flatMap(([key, given]) => {
      const value = entryOf(shape, key, given, author);
      return value === undefined ? [] : [[key, value]];
    }),
  );
}

function entryOf(shape: Shape, key: string, given: unknown, author: Author): unknown {
  const schema = Object.hasOwn(shape.fields, key) ? shape.fields[key] : shape.value;
  // A person should hear of a mistyped key before they fill it in.
  if (!schema) return author === "model" && isBlank(given) ? undefined : given;
  const value = withoutBlanks(given, schema, author);
  if (KEEPS_EMPTY.has(schema)) return value ?? undefined;
  const accepts = (it: unknown) => schema.safeParse(it).success;
  if (isBlank(value) || isEmptyMap(value)) return undefined;
  if (Array.isArray(value) && value.length === 0)
    return author === "person" && (given as unknown[]).length === 0 ? value : undefined;
  const isUnwantedZero = author === "model" && (value === 0 || value === "0") && !accepts(value) && accepts(undefined);
  return isUnwantedZero ? undefined : value;
}

/** What is inside such a value, as in a JSON Schema, is not ours to judge. */
const isOpaque = (schema?: z.ZodType) => shapeOf(schema).types.has("unknown");
const isMap = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
const isEmptyMap = (value: unknown) => isMap(value) && Object.keys(value).length === 0;
