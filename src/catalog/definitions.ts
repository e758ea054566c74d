import * as z from "zod";
import { sparse } from "../formats/tree.ts";
import { LineError } from "../formats/yaml.ts";
import { effort } from "../settings/effort.ts";
import { EFFORTS, type Effort, knownEffort } from "../settings/effort-levels.ts";
import {
  type FallbackModel,
  fallbackModel,
  type Isolation,
  isolation,
  type Limits,
  limitFields,
} from "../settings/schema.ts";
import { clip } from "../text/clip.ts";
import { folded, isSlipFor } from "../text/suggest.ts";
import type { Access } from "./access.ts";
import { readDocument } from "./frontmatter.ts";
import { splitNames } from "./names.ts";
import { openingOf } from "./opening.ts";
import { accessFields, accessFrom } from "./preset-access.ts";
import type { DefinitionSource, Maker } from "./roots.ts";

export { nameKey } from "./names.ts";

export interface Origin {
  path: string;
  source: DefinitionSource;
  /** The name to use when the frontmatter gives none. */
  name: string;
  /** The tool whose folder it is in. Absent: ours. */
  maker?: Maker;
  /** What does not work as the file says, each as `path:line: cause`. */
  notes?: string[];
}

export interface Skill extends Origin {
  description: string;
  body: string;
}

export interface Preset extends Skill {
  providerId?: string;
  modelId?: string;
  /** Aliases and display names, best first, that mean something only once the provider is known. */
  modelHints?: string[];
  effort?: Effort;
  fallbackModels?: FallbackModel[];
  cwd?: string;
  isolation?: Isolation;
  verify?: boolean;
  commandTimeoutSeconds?: number;
  access: Access;
  /** The names of the skills whose text it starts with. */
  preloadedSkills: string[];
  limits: Partial<Limits>;
}

const text = z.string().trim().min(1).optional();
/** For another tool's key that grants nothing: a value that we cannot use is not worth the whole file. */
const orNothing = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const prose = orNothing(z.string().trim());

const skillFields = z.object({
  name: z.string().trim().max(100).optional(),
  description: prose,
  hooks: z.unknown().optional(),
});

const presetFields = sparse(
  z.looseObject({
    ...skillFields.shape,
    ...accessFields,
    ...limitFields,
    providerId: text,
    modelId: text,
    model: orNothing(z.union([z.string(), z.array(z.string())])),
    fallbackModels: z.union([z.string().transform((list) => splitNames(list)), z.array(fallbackModel)]).optional(),
    cwd: text,
    effort: z.unknown().optional(),
    modelReasoningEffort: z.unknown().optional(),
    reasoningEffort: z.unknown().optional(),
    thinking: z.unknown().optional(),
    isolation: isolation.optional(),
    verify: z.boolean().optional(),
    commandTimeoutSeconds: limitFields.timeoutSeconds,
    maxTurns: orNothing(limitFields.maxIterations),
    maxSteps: orNothing(limitFields.maxIterations),
    steps: orNothing(limitFields.maxIterations),
    disable: orNothing(z.boolean()),
    disabled: orNothing(z.boolean()),
    mcpServers: z.unknown().optional(),
    developerInstructions: prose,
    systemPrompt: prose,
    instructions: prose,
    prompt: prose,
  }),
);

/** Ours and Claude's, Codex's, OpenCode's and pi's. */
const EFFORT_KEYS = ["effort", "modelReasoningEffort", "reasoningEffort", "thinking"] as const;

const RESTRICTING_KEYS = ["tools", "disallowedTools", "permission", "sandboxMode"];

export function parseSkill(content: string, origin: Origin): Skill {
  const { value: fields, body, lineOf } = readDocument(content, origin.path, skillFields);
  const { name, description = "" } = fields;
  if (!body && !description) throw new Error("it has no instructions");
  return {
    ...origin,
    name: name || origin.name,
    description: description || openingOf(body, origin.path),
    body: body || description,
    ...(Boolean(fields.hooks) && {
      notes: [`${origin.path}:${lineOf(["hooks"])}: hooks: a skill's own hooks are not run`],
    }),
  };
}

export function parsePreset(content: string, origin: Origin): Preset {
  const { value: fields, lineOf, strayLine, body: written } = readDocument(content, origin.path, presetFields);
  const { description = "", providerId, modelId, model, fallbackModels, cwd, isolation } = fields;
  const { developerInstructions, systemPrompt, instructions, prompt, maxTokens, maxCost, timeoutSeconds } = fields;
  const body = written || developerInstructions || systemPrompt || instructions || prompt || description;
  if (!body) throw new Error("it has no instructions");
  if (fields.disable || fields.disabled)
    throw new LineError(lineOf([fields.disable ? "disable" : "disabled"]), "it is disabled");

  // A restriction that went unread would leave the agent with every tool.
  const stray = fields.tools === undefined ? strayLine() : undefined;
  if (stray) throw new LineError(stray, 'this is outside the frontmatter. Put it between two "---" lines at the top');
  for (const key of Object.keys(fields).filter((key) => !Object.hasOwn(presetFields.shape, key))) {
    const meant = RESTRICTING_KEYS.find((known) => isSlipFor(folded(key), folded(known)));
    if (meant && !Object.hasOwn(fields, meant))
      throw new LineError(lineOf([key]), `unknown key "${key}". Did you mean "${meant}"?`);
  }

  // A listing shows few of a thousand presets, so tools are translated when they are first asked for.
  let translation: ReturnType<typeof translate> | undefined;
  const translated = () => (translation ??= translate(fields, origin, lineOf));
  const maxIterations = fields.maxIterations ?? fields.maxTurns ?? fields.steps ?? fields.maxSteps;
  const limits = Object.entries({ maxIterations, maxTokens, maxCost, timeoutSeconds }).filter(([, limit]) => limit);
  return {
    ...origin,
    name: fields.name || origin.name,
    description: description || openingOf(body, origin.path),
    body,
    providerId,
    modelId,
    modelHints: model ? splitNames(String(model).slice(0, 1000).replaceAll("|", ",")) : undefined,
    effort: EFFORT_KEYS.map((key) => knownEffort(fields[key])).find(Boolean),
    fallbackModels,
    cwd,
    isolation,
    verify: fields.verify,
    commandTimeoutSeconds: fields.commandTimeoutSeconds,
    limits: Object.fromEntries(limits),
    get access() {
      return translated().access;
    },
    get preloadedSkills() {
      return translated().preloadedSkills;
    },
    get notes() {
      return translated().notes;
    },
  };
}

function translate(fields: z.output<typeof presetFields>, { path, maker }: Origin, lineOf: (path: string[]) => number) {
  const { notes, ...granted } = accessFrom(fields, maker);
  for (const key of EFFORT_KEYS.filter((key) => !effort.safeParse(fields[key]).success))
    notes.push({ key, text: `it is ignored. Use one of: ${EFFORTS.join(", ")}` });
  if (fields.hooks) notes.push({ key: "hooks", text: "an agent's own hooks are not run" });
  if (fields.mcpServers) notes.push({ key: "mcpServers", text: "only Cline's own MCP servers are started" });
  return { ...granted, notes: notes.map(({ key, text }) => `${path}:${lineOf([key])}: ${key}: ${clip(text, 1000)}`) };
}
