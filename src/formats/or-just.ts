import * as z from "zod";

/** Lets a mapping be written as the value of its main key alone. */
export function orJust<T extends z.ZodType>(key: string, mapping: T) {
  return z.preprocess((value) => (typeof value === "string" ? { [key]: value } : value), mapping);
}
