import { clip } from "../../text/clip.ts";

/** `{{input}}`, `{{item.path}}` or `{{steps.plan.text}}`. A backslash before it makes it ordinary text. */
const PLACEHOLDER = /(\\?)\{\{\s*([\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)*)\s*\}\}/gu;

export interface Placeholder {
  path: string[];
}

export interface Values {
  input: string;
  inputs?: Record<string, string>;
  item?: unknown;
  steps: Record<string, { text: string; data?: unknown; exitCode?: number; status?: string }>;
}

/** A template as its fixed text and its placeholders, in order. */
export function partsOf(template: string): (string | Placeholder)[] {
  const parts: (string | Placeholder)[] = [];
  let end = 0;
  for (const { 0: whole, 1: backslash, 2: path = "", index } of template.matchAll(PLACEHOLDER)) {
    parts.push(template.slice(end, index), backslash ? whole.slice(1) : { path: path.split(".") });
    end = index + whole.length;
  }
  return [...parts, template.slice(end)];
}

export function placeholdersIn(template: string): Placeholder[] {
  return partsOf(template).filter((part) => typeof part !== "string");
}

export function nameOf({ path }: Placeholder): string {
  return `{{${path.join(".")}}}`;
}

export function valueAt(placeholder: Placeholder, values: Values): unknown {
  return placeholder.path.reduce<unknown>((value, key) => {
    const found = typeof value === "object" && value && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
    if (found !== undefined) return found;
    throw new Error(`${nameOf(placeholder)} has no value: there is no "${key}" in ${clip(JSON.stringify(value), 200)}`);
  }, values);
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** One pass, so that a value which looks like a placeholder stays as it is. */
export function fill(template: string, values: Values): string {
  return partsOf(template)
    .map((part) => (typeof part === "string" ? part : asText(valueAt(part, values))))
    .join("");
}
