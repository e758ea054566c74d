import { isBlank } from "../../formats/blanks.ts";
import { UsageError } from "../../system/errors.ts";
import { clip, oneLine } from "../../text/clip.ts";
import { didYouMean } from "../../text/suggest.ts";
import type { Workflow } from "./catalog.ts";
import { MAX_INPUT_CHARS } from "./schema.ts";
import { asText } from "./template.ts";

/** Such as " (inputs: issue, base?)", for a list of workflows. */
export function describeInputs({ inputs = {} }: Workflow): string {
  const names = Object.entries(inputs).map(([name, it]) => (it.required && !it.default ? name : `${name}?`));
  return names.length > 0 ? ` (inputs: ${clip(names.join(", "), 200)})` : "";
}

/** Every input of a workflow as text: what was given, or else its default, or else nothing. */
export function inputsOf(workflow: Workflow, given: Record<string, unknown> = {}): Record<string, string> {
  const { inputs = {}, path, lineOf } = workflow;
  const names = Object.keys(inputs);
  const fault = (keys: string[], message: string) =>
    new UsageError(`${path}:${lineOf(["inputs", ...keys])}: ${message}`);
  const values = new Map(Object.entries(given).filter(([, value]) => !isBlank(value)));
  for (const name of values.keys()) {
    const others = names.length > 0 ? ` Its inputs are: ${names.join(", ")}.` : " It declares none.";
    if (!names.includes(name))
      throw fault([], `the workflow has no input "${clip(name, 80)}".${didYouMean(name, names) || others}`);
  }
  return Object.fromEntries(
    Object.entries(inputs).map(([name, { required, default: fallback, description }]) => {
      const value = asText(values.get(name) ?? fallback ?? "");
      const about = description ? ` (${oneLine(description, 200)})` : "";
      if (required && !value)
        throw fault(
          [name],
          `the input "${name}"${about} is required. Give it as --set ${name}=VALUE to crew run, or in inputs to run_workflow.`,
        );
      if (value.length > MAX_INPUT_CHARS)
        throw fault([name], `the input "${name}" is longer than ${MAX_INPUT_CHARS} characters.`);
      return [name, value];
    }),
  );
}
