import type * as z from "zod";
import { clip } from "./clip.ts";
import { didYouMean } from "./suggest.ts";

export interface Issue {
  /** The keys that lead to the faulty value. */
  path: PropertyKey[];
  message: string;
}

/** A schema's complaints, worded so that a person or a model can correct the input. */
export function describeIssues(error: z.ZodError, schema: z.ZodType): Issue[] {
  return error.issues.flatMap((issue) => {
    if (issue.code !== "unrecognized_keys") {
      const message = issue.message.replace(/^Invalid input: expected \w+, received undefined$/, "required");
      return { path: issue.path, message: issue.path.length > 0 ? `${issue.path.join(".")}: ${message}` : message };
    }
    const known = Object.keys(fieldsAt(schema, issue.path));
    return issue.keys.map((key) => ({
      path: [...issue.path, key],
      message: `unknown key "${clip([...issue.path, key].join("."), 80)}".${didYouMean(key, known)}`,
    }));
  });
}

/** The fields of the object that `schema` expects at `path`; none where it expects something else. */
export function fieldsAt(schema: z.ZodType | undefined, path: readonly PropertyKey[]): Record<string, z.ZodType> {
  const def = schema?.def as
    | { innerType?: z.ZodType; valueType?: z.ZodType; shape?: Record<string, z.ZodType> }
    | undefined;
  if (def?.valueType && path.length > 0) return fieldsAt(def.valueType, path.slice(1));
  if (def?.innerType) return fieldsAt(def.innerType, path);
  const fields = def?.shape ?? {};
  return path.length === 0 ? fields : fieldsAt(fields[String(path[0])], path.slice(1));
}
