/** The names that only the extension's legacy engine has, among the tools that the guard judges. */
export const LEGACY_TOOLS = [
  "execute_command",
  "read_file",
  "search_files",
  "write_to_file",
  "replace_in_file",
  "new_rule",
  "web_fetch",
] as const;

/** The tools that the guard judges, in the SDK engine and in the extension's Legacy engine. */
export const GUARDED_TOOLS = [
  "run_commands",
  "read_files",
  "search_codebase",
  "editor",
  "apply_patch",
  "fetch_web_content",
  "bash",
  ...LEGACY_TOOLS,
] as const;

export type GuardedTool = (typeof GUARDED_TOOLS)[number];

export const isGuardedTool = (name: string): name is GuardedTool => GUARDED_TOOLS.some((tool) => tool === name);

/** Our tools that start a run. */
export const LAUNCHES: readonly string[] = ["start_subagent", "run_workflow"];
/** After these, a child may be at work. */
export const WAKING_TOOLS = [...LAUNCHES, "message_subagent"];

/** A key that the guard adds to `wait_subagents` calls, because Cline ends a run that repeats one identical call. */
export const WAIT_ROUND = "_round";
