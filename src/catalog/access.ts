/** What a child may use. For both lists, `null` means all and `[]` means none. */
export interface Access {
  tools: string[] | null;
  skills: string[] | null;
  /** Whether `run_commands`, where it has that tool, takes only commands that are shown to change nothing. */
  readOnlyShell: boolean;
  /** Whether it may start subagents of its own. */
  subagents: boolean;
}

/** The built-in tools that cannot change anything. Any other tool, known or not, is taken to be able to. */
export const READ_ONLY_TOOLS = ["read_files", "search_codebase", "fetch_web_content", "skills"];

/** One ability under two names: Cline offers one or the other, depending on the model. */
export const EDIT_TOOLS = ["editor", "apply_patch"];

export const FULL_ACCESS: Access = { tools: null, skills: null, readOnlyShell: false, subagents: true };

export const READ_ONLY: Access = {
  tools: [...READ_ONLY_TOOLS, "run_commands"],
  skills: null,
  readOnlyShell: true,
  subagents: true,
};

/** What both allow. */
export function narrowed(access: Access, ceiling: Access): Access {
  return {
    tools: common(access.tools, ceiling.tools),
    skills: common(access.skills, ceiling.skills),
    readOnlyShell: access.readOnlyShell || ceiling.readOnlyShell,
    subagents: access.subagents && ceiling.subagents,
  };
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
