import * as z from "zod";
import { startFields } from "../../crew/admission/start-fields.ts";
import { keepsEmpty } from "../../formats/blanks.ts";
import { orJust, quotable } from "../../formats/leeway.ts";
import { keepsDigits } from "../../formats/shape.ts";
import { fallbackModel, MAX_SECONDS } from "../../settings/schema.ts";
import { SEVERITIES } from "./findings.ts";

export const MAX_STEPS = 200;
export const MAX_ITEMS = 10_000;
export const MAX_ATTEMPTS = 10;
export const MAX_INPUT_CHARS = 200_000;

const text = z.string().trim().min(1);
const count = quotable(z.int().positive());
const times = quotable(z.int().min(0).max(20));

const inputText = keepsDigits(z.string().max(MAX_INPUT_CHARS));
const inputFields = z.strictObject({
  required: z.boolean().optional(),
  default: inputText.optional(),
  description: text.optional(),
});
const namedInput = z.union(
  [inputText.transform((value): z.output<typeof inputFields> => ({ default: value })), inputFields],
  "expected its default as text, or {required, default, description}",
);

const stepFields = z.strictObject({
  ...startFields,
  task: startFields.task.optional(),
  run: text.max(10_000).optional(),
  approve: text.max(10_000).optional(),
  if: text.max(2_000).optional(),
  continueOnError: z.boolean().optional(),
  outputSchema: z
    .union([z.literal("findings"), startFields.outputSchema], 'expected a JSON Schema or "findings"')
    .optional(),
  needs: z
    .preprocess(
      (names) => [names].flat().flatMap((name) => (typeof name === "string" ? name.split(",") : name)),
      z.array(z.coerce.string().trim()),
    )
    .default([]),
  foreach: z
    .union(
      [text, z.array(z.unknown()).max(MAX_ITEMS, `a list can have at most ${MAX_ITEMS} items`)],
      "expected a list, a glob or steps.NAME.data",
    )
    .optional(),
  concurrency: count.optional(),
  pilot: z
    .union(
      [count, z.strictObject({ items: count, above: count.optional() })],
      "expected a number of items, or {items, above}",
    )
    .optional(),
  attempts: quotable(z.int().min(1).max(MAX_ATTEMPTS)).optional(),
  attemptModels: z.array(fallbackModel).min(1).max(MAX_ATTEMPTS).optional(),
  check: orJust(
    "run",
    z.strictObject({
      run: text.max(10_000),
      retries: times.default(2),
      timeoutSeconds: quotable(z.number().positive().max(MAX_SECONDS)).default(600),
    }),
  ).optional(),
  loop: orJust(
    "to",
    z.strictObject({ to: text, rounds: times.optional(), severity: z.enum(SEVERITIES).default("major") }),
  ).optional(),
  merge: z.boolean().optional(),
});

const step = stepFields.refine(({ task, run, approve }) => task ?? run ?? approve, {
  path: ["task"],
  message: "required, unless the step has run or approve",
});

/** A step before the defaults of its kind are filled in. */
export type WrittenStep = z.output<typeof step>;

export const workflowFile = z.strictObject({
  name: text.max(100).optional(),
  description: z.string().trim().default(""),
  input: text.optional(),
  inputs: z.record(z.string(), keepsEmpty(namedInput)).optional(),
  report: z.boolean().optional(),
  diff: z.boolean().optional(),
  // A step whose task is blank must be refused, and not left out of the run.
  steps: keepsEmpty(z.record(z.string(), keepsEmpty(step))),
});

export type WorkflowFile = z.output<typeof workflowFile>;

/** A fault in a workflow file, at the key that `path` leads to. */
export class StepError extends Error {
  readonly path: PropertyKey[];

  constructor(step: string, keys: PropertyKey[], message: string) {
    super(`step "${step}": ${message}`);
    this.path = ["steps", step, ...keys];
  }
}
