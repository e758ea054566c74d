import * as z from "zod";
import { keepsEmpty } from "../formats/blanks.ts";
import type { Verdict } from "../settings/rule-syntax.ts";
import { type Access, FULL_ACCESS, narrowed, READ_ONLY } from "./access.ts";
import { splitNames, withoutPlugin } from "./names.ts";
import type { Maker } from "./roots.ts";
import { grantsIn, type ToolGrant, type ToolGrants, translate } from "./tool-grants.ts";
import { ABILITIES, abilityNamed, isClineName, isForeignName } from "./tool-names.ts";

const MAX_CHARS = 16_000;

const isModest = (value: unknown) => JSON.stringify(value).length <= MAX_CHARS;
const TOO_LONG = `it has over ${MAX_CHARS} characters`;

const list = z.union([z.string(), z.array(z.string())], "expected a list of names").refine(isModest, TOO_LONG);
const verdict = z.union([z.enum(["allow", "ask", "deny"]), z.boolean()]);
const byTool = z.record(z.string(), z.union([verdict, z.record(z.string(), verdict)])).refine(isModest, TOO_LONG);
const permission = z.union([verdict, byTool], "expected allow, ask or deny for each tool or pattern").optional();

/**
 * Every key, of any dialect, that can limit what an agent does. A fault in one skips the file.
 * An allowlist that is written as empty allows nothing.
 */
export const accessFields = {
  tools: keepsEmpty(
    z.union([list, z.boolean(), byTool], "expected a list of names, or true or false for each").optional(),
  ),
  allowedTools: keepsEmpty(list.optional()),
  disallowedTools: list.optional(),
  deniedTools: list.optional(),
  denyTools: list.optional(),
  excludeTools: list.optional(),
  permission,
  // OpenCode ignores this spelling, but those who write it mean it. It may also be shaped like Claude's settings.
  permissions: z
    .union(
      [z.strictObject({ allow: list.optional(), ask: list.optional(), deny: list.optional() }), byTool],
      "expected allow, ask or deny for each tool or pattern",
    )
    .optional(),
  permissionMode: z.string().optional(),
  sandboxMode: z.enum(["read-only", "workspace-write", "danger-full-access"]).optional(),
  readonly: z.boolean().optional(),
  agents: keepsEmpty(list.optional()),
  skills: keepsEmpty(z.union([list, z.boolean(), z.looseObject({})], "expected a list of names").optional()),
  shell: z.enum(["full", "read-only"]).optional(),
  subagents: z.boolean().optional(),
};

export type AccessFields = z.output<z.ZodObject<typeof accessFields>>;
type ByTool = z.output<typeof byTool>;

export interface Noted {
  key: string;
  text: string;
}

const isList = (value: unknown): value is string | string[] => typeof value === "string" || Array.isArray(value);
const verdictOf = (value: Verdict | boolean): Verdict => (value === true ? "allow" : value === false ? "deny" : value);

/** What all of a file's keys allow together. */
export function accessFrom(
  fields: AccessFields,
  maker?: Maker,
): { access: Access; notes: Noted[]; preloadedSkills: string[] } {
  const listed = isList(fields.tools) ? grantsIn(fields.tools, "allow") : [];
  const isClines =
    (maker ?? "cline") === "cline" &&
    (listed.some(({ name }) => isClineName(name)) || !listed.some(({ name }) => isForeignName(name)));
  const skills = isList(fields.skills) ? splitNames(fields.skills).map((name) => name.toLowerCase()) : undefined;
  // As in Cline's own agent files, listing skills brings the tool that loads them.
  if (isClines && skills?.length) listed.push(...grantsIn("skills", "allow"));

  // In Claude Code the key loads skills in advance, and names those of its plugins as `plugin:skill`.
  const isClaudes = maker === "claude" || ((maker ?? "cline") === "cline" && !isClines);
  const preloadedSkills = isClaudes ? [...new Set(skills)] : [];
  skills?.push(...preloadedSkills.filter((name) => name.includes(":")).map(withoutPlugin));

  const layers = layersOf(fields, listed, isClines, maker);
  const notes: Noted[] = [];
  let access: Access = {
    ...FULL_ACCESS,
    skills: skills ?? (fields.skills === false ? [] : null),
    readOnlyShell: fields.shell === "read-only",
  };
  const named = layers.flatMap(([, { grants }]) => grants);
  for (const [key, layer] of layers) {
    const translation = translate({ ...layer, grants: layer.grants.filter((grant) => !isAboutPlace(grant)) });
    // Our own key can grant what a list of tools leaves out.
    const isSilent = !layer.grants.some(isAboutSubagents);
    const subagents = translation.access.subagents || (isSilent && fields.subagents === true);
    access = narrowed(access, { ...translation.access, subagents });
    notes.push(...translation.notes.map((text) => ({ key, text })));
  }

  const isReadOnly = fields.readonly || /^plan\b/i.test(fields.permissionMode?.normalize("NFKC") ?? "");
  if (isReadOnly) access = narrowed(access, READ_ONLY);
  // Codex's sandbox also keeps it off the network.
  if (fields.sandboxMode === "read-only")
    access = narrowed(access, { ...READ_ONLY, deniedTools: [...ABILITIES.fetch.tools, ...ABILITIES.webSearch.tools] });
  const staysHome = named.some((grant) => isAboutPlace(grant) && grant.verdict !== "allow");
  if (fields.sandboxMode === "workspace-write" || staysHome) access.confined = true;
  const delegates = layers.some(
    ([key, { grants }]) => key !== "agents" && grants.some((it) => isAboutSubagents(it) && it.verdict === "allow"),
  );
  return {
    access: { ...access, subagents: access.subagents && (fields.subagents ?? delegates) },
    notes,
    preloadedSkills,
  };
}

const isAboutPlace = ({ name }: ToolGrant) => name === "external_directory";
const isAboutSubagents = ({ name }: ToolGrant) => abilityNamed(name) === ABILITIES.subagents;

function layersOf(
  fields: AccessFields,
  listed: ToolGrant[],
  keepsUnknown: boolean,
  maker?: Maker,
): [string, ToolGrants][] {
  const { tools, allowedTools, permission, permissions, agents } = fields;
  const layers: [string, ToolGrants][] = [];
  const only = (key: string, grants: ToolGrant[]) =>
    layers.push([key, { grants, otherwise: "deny", addsUp: true, keepsUnknown }]);
  const allBut = (key: string, grants: ToolGrant[]) => layers.push([key, { grants, otherwise: "allow" }]);

  if (isList(tools)) only("tools", listed);
  else if (tools === false) only("tools", []);
  else if (typeof tools === "object") {
    const grants = grantsInMap(tools);
    // OpenCode leaves unnamed tools on. Elsewhere, a map that turns nothing off can only have been meant as a list.
    if (maker !== "opencode" && grants.every((it) => it.verdict === "allow")) only("tools", grants);
    else allBut("tools", starFirst(grants));
  }
  if (allowedTools !== undefined) only("allowedTools", grantsIn(allowedTools, "allow"));
  for (const key of ["disallowedTools", "deniedTools", "denyTools", "excludeTools"] as const)
    if (fields[key] !== undefined) allBut(key, grantsIn(fields[key], "deny"));
  if (permission !== undefined)
    allBut("permission", grantsInMap(typeof permission === "object" ? permission : { "*": permission }));
  if (permissions && Object.keys(permissions).every((key) => /^(allow|ask|deny)$/.test(key))) {
    const under = (key: Verdict) => (isList(permissions[key]) ? grantsIn(permissions[key], key) : []);
    allBut("permissions", [...under("ask"), ...under("deny")]);
  } else if (permissions) allBut("permissions", starFirst(grantsInMap(permissions as ByTool)));
  if (agents !== undefined) {
    const allowed = splitNames(agents).map((pattern): ToolGrant => ({ name: "Agent", pattern, verdict: "allow" }));
    allBut("agents", [...grantsIn("Agent", "deny"), ...allowed]);
  }
  return layers;
}

function grantsInMap(map: ByTool): ToolGrant[] {
  return Object.entries(map).flatMap(([name, value]) =>
    typeof value === "object"
      ? Object.entries(value).map(([pattern, it]) => ({ name, pattern, verdict: verdictOf(it) }))
      : grantsIn([name], verdictOf(value)),
  );
}

/** Where order was never meant to matter, `*` is the default and not the last word. */
function starFirst(grants: readonly ToolGrant[]): ToolGrant[] {
  const rank = ({ name, pattern }: ToolGrant) => (name === "*" ? 0 : pattern === "*" ? 1 : 2);
  return grants.toSorted((a, b) => rank(a) - rank(b));
}
