import type * as z from "zod";
import { clip } from "../text/clip.ts";
import { didYouMean } from "../text/suggest.ts";
import { type Shape, shapeOf, shapeUnder } from "./shape.ts";

export interface Issue {
  /** The keys that lead to the faulty value. */
  path: PropertyKey[];
  message: string;
}

/** A schema's complaints, worded so that a person or a model can correct the input. */
export function describeIssues(error: z.ZodError, schema: z.ZodType): Issue[] {
  return error.issues.flatMap(causesOf).flatMap((issue) => {
    if (issue.code !== "unrecognized_keys") {
      const message = issue.message.replace(/^Invalid input: expected \w+, received undefined$/, "required");
      return { path: issue.path, message: issue.path.length > 0 ? `${issue.path.join(".")}: ${message}` : message };
    }
    const known = Object.keys(fieldsAt(schema, issue.path));
    const listing = known.length > 0 ? ` The keys are: ${known.join(", ")}.` : "";
    return issue.keys.map((key, index) => ({
      path: [...issue.path, key],
      message: `unknown key "${clip([...issue.path, key].join("."), 80)}".${didYouMean(key, known) || (index === 0 ? listing : "")}`,
    }));
  });
}

/** A value that has the type of one of a union's options is wrong for that option's reason, such as its length. */
function causesOf(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const isOtherType = ({ code, path }: z.core.$ZodIssue) =>
    path.length === 0 && /^invalid_(type|value|union)$/.test(code);
  const [meant, ...others] = issue.errors
    .map((issues) => issues.flatMap(causesOf))
    .filter((it) => !it.some(isOtherType));
  if (!meant || others.length > 0) return [issue];
  // A union's own words say best what belongs in it.
  const isWorded = issue.message !== "Invalid input" && meant.every(({ code }) => code.startsWith("invalid_"));
  return isWorded ? [issue] : meant.map((cause) => ({ ...cause, path: [...issue.path, ...cause.path] }));
}

/** The fields of the object that `schema` expects at `path`; none where it expects something else. */
function fieldsAt(schema: z.ZodType | undefined, path: readonly PropertyKey[]): Record<string, z.ZodType> {
  const step = (shape: Shape, key: PropertyKey) =>
    typeof key === "number" ? shapeOf(shape.item) : shapeUnder(shape, String(key));
  return path.reduce(step, shapeOf(schema)).fields;
}
