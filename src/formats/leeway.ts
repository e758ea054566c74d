import * as z from "zod";

/** Lets a number be written in quotes, as people and models often do. */
export function quotable<T extends z.ZodType>(number: T) {
  return z.preprocess(
    (value) => (typeof value === "string" && /^\s*\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value),
    number,
  );
}

/** Lets a mapping be written as the value of its main key alone. */
export function orJust<T extends z.ZodType>(key: string, mapping: T) {
  return z.preprocess((value) => (typeof value === "string" ? { [key]: value } : value), mapping);
}
