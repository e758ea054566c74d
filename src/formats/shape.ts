import type * as z from "zod";
import { folded } from "../text/suggest.ts";

/** What a schema accepts at one place, as far as reading a file needs to know. */
export interface Shape {
  /** Zod's names for the types. Empty where the schema says nothing. */
  types: Set<string>;
  /** An enum's values. */
  words: string[];
  fields: Record<string, z.ZodType>;
  /** A field's name, by itself and by its folded form. */
  names: Map<string, string>;
  /** The schema of a list's items. */
  item?: z.ZodType;
  /** The schema of a record's values. */
  value?: z.ZodType;
  keepsDigits?: boolean;
}

type Parts = Partial<Record<"innerType" | "in" | "out" | "element" | "valueType", z.ZodType>> & {
  type: string;
  options?: z.ZodType[];
  shape?: Record<string, z.ZodType>;
  entries?: Record<string, unknown>;
  getter?(): z.ZodType;
};

const blank = (): Shape => ({ types: new Set(), words: [], fields: {}, names: new Map() });
const UNSAID = blank();
const known = new WeakMap<z.ZodType, Shape>();

const KEEPS_DIGITS = new WeakSet<z.ZodType>();

/** Marks text in which a number stays as it was typed, so that 3.10 is not 3.1. Elsewhere the step 01 is the step 1. */
export function keepsDigits<T extends z.ZodString>(text: T): T {
  KEEPS_DIGITS.add(text);
  return text;
}

export function shapeOf(schema: z.ZodType | undefined): Shape {
  if (!schema) return UNSAID;
  const shape = known.get(schema) ?? gather(schema, blank());
  known.set(schema, shape);
  return shape;
}

function gather(schema: z.ZodType, shape: Shape): Shape {
  const def = schema.def as Parts;
  const inner = def.innerType ?? (def.in?.def.type === "transform" ? def.out : def.in) ?? def.getter?.();
  if (inner) return gather(inner, shape);
  if (def.options) return def.options.reduce((sum, option) => gather(option, sum), shape);
  shape.types.add(def.type);
  shape.keepsDigits ||= KEEPS_DIGITS.has(schema);
  shape.words.push(...Object.values(def.entries ?? {}).map(String));
  shape.item ??= def.element;
  shape.value ??= def.valueType;
  Object.assign(shape.fields, def.shape);
  for (const name of Object.keys(def.shape ?? {})) shape.names.set(name, name).set(folded(name), name);
  return shape;
}

/** The field that a key as typed stands for. */
export function fieldNamed({ names }: Shape, key: string): string | undefined {
  return names.size === 0 ? undefined : (names.get(key) ?? names.get(folded(key)));
}

/** The shape of the value under a key as typed. */
export function shapeUnder(shape: Shape, key: string): Shape {
  const name = fieldNamed(shape, key);
  return shapeOf(name === undefined ? shape.value : shape.fields[name]);
}
