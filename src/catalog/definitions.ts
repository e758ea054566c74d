import * as z from "zod";
import {
  type FallbackModel,
  fallbackModel,
  type Isolation,
  isolation,
  type Limits,
  limitFields,
} from "../settings/schema.ts";
import { LineError, parseYaml } from "../text/yaml.ts";
import { type Access, EDIT_TOOLS } from "./access.ts";

export type Source = "bundled" | "global" | "project";

export interface Origin {
  path: string;
  source: Source;
  /** The name to use when the frontmatter gives none. */
  name: string;
}

export interface Skill extends Origin {
  description: string;
  body: string;
}

export interface Preset extends Skill {
  providerId?: string;
  modelId?: string;
  fallbackModels?: FallbackModel[];
  cwd?: string;
  isolation?: Isolation;
  access: Access;
  limits: Partial<Limits>;
}

const text = z.string().trim().min(1).optional();

const names = z
  .union([z.string().transform((list) => list.split(",")), z.array(z.string())], "expected a list of names")
  .transform((list) => list.map((name) => name.trim()).filter(Boolean))
  .optional();

const skillFields = z.object({
  name: z.string().trim().min(1).max(100).optional(),
  description: z.string().optional(),
});

const presetFields = skillFields.extend({
  providerId: text,
  modelId: text,
  fallbackModels: z.array(fallbackModel).optional(),
  cwd: text,
  isolation: isolation.optional(),
  tools: names,
  skills: names,
  shell: z.enum(["full", "read-only"]).optional(),
  subagents: z.boolean().optional(),
  ...limitFields,
});

/** Names match whatever their case or Unicode form. */
export function nameKey(name: string): string {
  return name.trim().normalize().toLowerCase();
}

export function parseSkill(content: string, origin: Origin): Skill {
  const { fields, body } = split(content, skillFields);
  return { ...origin, name: fields.name ?? origin.name, description: fields.description?.trim() ?? "", body };
}

export function parsePreset(content: string, origin: Origin): Preset {
  const { fields, body } = split(content, presetFields);
  const {
    name,
    description,
    providerId,
    modelId,
    fallbackModels,
    cwd,
    isolation,
    tools,
    skills,
    shell,
    subagents,
    ...limits
  } = fields;
  const edits = tools?.some((tool) => EDIT_TOOLS.includes(tool)) ? EDIT_TOOLS : [];
  return {
    ...origin,
    name: name ?? origin.name,
    description: description?.trim() ?? "",
    body,
    providerId,
    modelId,
    fallbackModels,
    cwd,
    isolation,
    limits,
    access: {
      // As in Cline's own agent files, listing skills brings the tool that loads them.
      tools: tools ? [...new Set([...tools, ...edits, ...(skills?.length ? ["skills"] : [])])] : null,
      skills: skills?.map(nameKey) ?? null,
      readOnlyShell: shell === "read-only",
      subagents: subagents ?? false,
    },
  };
}

function split<T extends z.ZodType>(content: string, schema: T): { fields: z.output<T>; body: string } {
  const lines = content.split("\n");
  const isFence = (line = "") => line.trimEnd() === "---";
  const open = lines.findIndex((line) => line.trim() !== "");
  const fenced = isFence(lines[open]?.trimStart());
  const close = fenced ? lines.findIndex((line, index) => index > open && isFence(line)) : -1;
  if (fenced && close === -1) throw new LineError(open + 1, 'the frontmatter that opens here has no closing "---"');
  const fields = parseYaml(fenced ? lines.slice(open + 1, close).join("\n") : "", schema, open + 2);
  const body = lines
    .slice(close + 1)
    .join("\n")
    .trim();
  if (!body) throw new Error("it has no instructions");
  return { fields, body };
}
