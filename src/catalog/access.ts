import { describeScope, type ToolScope } from "../settings/rule-syntax.ts";
import { fitsStars } from "../text/stars.ts";
import { nameKey } from "./names.ts";

/** What a child may use. For both lists, `null` means all and `[]` means none. */
export interface Access {
  tools: string[] | null;
  skills: string[] | null;
  /** Whether `run_commands`, where it has that tool, takes only commands that are shown to change nothing. */
  readOnlyShell: boolean;
  /** Whether it may start subagents of its own. */
  subagents: boolean;
  /** Names, with `*` for any text, that are off whatever `tools` says. */
  deniedTools?: string[];
  /** Limits within a tool, such as `Bash(git *)`. A call must pass them all. */
  scopes?: ToolScope[];
  /** Whether it may change files only in its workspace and the temporary folders. */
  confined?: boolean;
}

/** The built-in tools that cannot change anything. Any other tool, known or not, is taken to be able to. */
const READ_ONLY_TOOLS = ["read_files", "search_codebase", "fetch_web_content", "web_search", "skills"];

/** One ability under two names: Cline offers one or the other, depending on the model. */
export const EDIT_TOOLS = ["editor", "apply_patch"];

export const BUILT_IN_TOOLS = [...READ_ONLY_TOOLS, ...EDIT_TOOLS, "run_commands"];

export const FULL_ACCESS: Access = { tools: null, skills: null, readOnlyShell: false, subagents: true };

export const READ_ONLY: Access = {
  tools: [...READ_ONLY_TOOLS, "run_commands"],
  skills: null,
  readOnlyShell: true,
  subagents: true,
};

/** What both allow. */
export function narrowed(access: Access, ceiling: Access): Access {
  const deniedTools = [...new Set([...(access.deniedTools ?? []), ...(ceiling.deniedTools ?? [])])];
  const scopes = [...(access.scopes ?? []), ...(ceiling.scopes ?? [])];
  return {
    tools: common(access.tools, ceiling.tools)?.filter((tool) => !isDenied(tool, { deniedTools })) ?? null,
    skills: common(access.skills, ceiling.skills),
    readOnlyShell: access.readOnlyShell || ceiling.readOnlyShell,
    subagents: access.subagents && ceiling.subagents,
    ...(deniedTools.length > 0 && { deniedTools }),
    ...(scopes.length > 0 && { scopes }),
    ...((access.confined || ceiling.confined) && { confined: true }),
  };
}

export function isDenied(tool: string, { deniedTools = [] }: Pick<Access, "deniedTools">): boolean {
  return deniedTools.some((pattern) => fitsStars(pattern.toLowerCase(), tool.toLowerCase()));
}

/** Null for all. Where all but some are allowed, the built-in ones that remain. */
export function namedTools(access: Access): string[] | null {
  return access.tools ?? (access.deniedTools ? BUILT_IN_TOOLS.filter((tool) => !isDenied(tool, access)) : null);
}

/** Throws where `Agent(a, b)` or the like keeps a child from starting this preset. */
export function checkMayStart(preset: string, { scopes = [] }: Access): void {
  for (const { tool, rules } of scopes) {
    const fits = (pattern: string) => fitsStars(nameKey(pattern), nameKey(preset));
    if (tool !== "Agent" || rules.findLast(({ pattern }) => fits(pattern))?.verdict === "allow") continue;
    const allowed = rules.filter(({ verdict, pattern }) => verdict === "allow" && pattern !== "*");
    const hint = allowed.length > 0 ? ` You may start: ${allowed.map(({ pattern }) => pattern).join(", ")}.` : "";
    throw new Error(`You may not start the preset "${preset}".${hint}`);
  }
}

/** Whether a tool, used with this access, cannot change anything. */
export function onlyLooks(tool: string, { readOnlyShell }: Access): boolean {
  return READ_ONLY_TOOLS.includes(tool) || (tool === "run_commands" && readOnlyShell);
}

export function canChangeThings(access: Access): boolean {
  return access.tools?.some((tool) => !onlyLooks(tool, access)) ?? true;
}

function common(a: string[] | null, b: string[] | null): string[] | null {
  return a && b ? a.filter((name) => b.includes(name)) : (a ?? b);
}

/** On one line, for a person or a model. */
export function describeAccess({
  tools,
  deniedTools,
  scopes = [],
  readOnlyShell,
  confined,
  subagents,
}: Access): string {
  const all = deniedTools ? `every tool but ${deniedTools.join(", ")}` : "every tool";
  const base = `${tools ? tools.join(", ") || "no tools" : all}${readOnlyShell ? " (read-only shell)" : ""}`;
  const extras = [
    ...(subagents ? ["subagents"] : []),
    ...(confined ? ["changes only in the workspace"] : []),
    ...scopes.map(describeScope),
  ].join(", ");
  // After "but", a comma would make what is granted read as denied.
  return [base, extras].filter(Boolean).join(deniedTools && !tools ? "; with " : ", ");
}
