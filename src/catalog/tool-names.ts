import type { ToolScope } from "../settings/rule-syntax.ts";
import { folded } from "../text/suggest.ts";
import { EDIT_TOOLS } from "./access.ts";

/** Something that a child can do, under the names that tools have for it. */
export interface Ability {
  /** Cline's names. */
  tools: string[];
  /** Absent: it cannot be granted in part. */
  scope?: ToolScope["tool"];
  names: Partial<Record<"cline" | "claude" | "copilot" | "opencode" | "pi", string>>;
}

/** A name stands here only if it gives all of the ability: Copilot's `runTests` is no shell, and `WebSearch` no fetch. */
export const ABILITIES = {
  read: {
    tools: ["read_files"],
    scope: "Read",
    names: {
      cline: "read_file",
      claude: "Read",
      copilot: "view readFile read/readFile search/readFile",
    },
  },
  search: {
    tools: ["search_codebase"],
    names: {
      cline: "search_files list_code_definition_names list_files",
      claude: "Grep Glob LS",
      copilot:
        "search codebase textSearch fileSearch listDirectory search/codebase search/textSearch search/fileSearch search/listDirectory grep_search file_search semantic_search",
      opencode: "list",
      pi: "find",
    },
  },
  edit: {
    tools: EDIT_TOOLS,
    scope: "Edit",
    names: {
      cline: "write_to_file replace_in_file apply_diff",
      claude: "Edit Write MultiEdit",
      copilot: "editFiles edit/editFiles str_replace str_replace_editor",
      opencode: "patch",
    },
  },
  run: {
    tools: ["run_commands"],
    scope: "Bash",
    names: {
      cline: "execute_command bash",
      claude: "PowerShell",
      copilot: "execute shell runCommands runInTerminal execute/runInTerminal runCommands/runInTerminal",
    },
  },
  fetch: {
    tools: ["fetch_web_content"],
    scope: "WebFetch",
    names: { claude: "WebFetch", copilot: "web fetch web/fetch", pi: "fetch_content" },
  },
  webSearch: { tools: ["web_search"], names: { claude: "WebSearch" } },
  skills: { tools: ["skills"], names: { cline: "use_skill", claude: "Skill" } },
  subagents: {
    tools: [],
    scope: "Agent",
    names: { claude: "Agent Task", copilot: "custom-agent runSubagent agent/runSubagent", pi: "subagent" },
  },
} satisfies Record<string, Ability>;

/** Other tools' built-ins that Cline has no match for. Unlike an unknown name, none can be a plugin's or an MCP server's. */
const UNMATCHED = new Set(
  `TodoWrite TodoRead todo todos NotebookRead NotebookEdit BashOutput KillShell AskUserQuestion ExitPlanMode
  githubRepo problems usages changes runTests runTasks vscode vscodeAPI question lsp codesearch doom_loop
  contact_supervisor get_search_content`
    .split(/\s+/)
    .map(folded),
);
const COPILOT_SET = /^(read|search|edit|execute|web|agent|vscode|runCommands|runTasks|runNotebooks|new)\//i;

const BY_NAME = new Map(
  Object.values<Ability>(ABILITIES).flatMap((ability) =>
    Object.values(ability.names).flatMap((names) => names.split(" ").map((name) => [folded(name), ability] as const)),
  ),
);
const BY_CLINE_NAME = new Map(
  Object.values<Ability>(ABILITIES).flatMap((ability) => ability.tools.map((tool) => [folded(tool), ability] as const)),
);
const CLINE_ALIASES = Object.values<Ability>(ABILITIES).flatMap(({ names }) => names.cline?.split(" ") ?? []);

export function abilityNamed(name: string): Ability | undefined {
  const key = folded(name).replace(/\/\*$|\.$/, "");
  return BY_CLINE_NAME.get(key) ?? BY_NAME.get(key);
}

export const isClineName = (name: string): boolean => BY_CLINE_NAME.has(folded(name));

/** Whether only another tool's agent file would use this name. */
export const isForeignName = (name: string): boolean =>
  !isClineName(name) && !CLINE_ALIASES.includes(name) && (abilityNamed(name) !== undefined || isUnmatched(name));

export const isUnmatched = (name: string): boolean => UNMATCHED.has(folded(name)) || COPILOT_SET.test(name);

/** Cline's `server__tool` for Claude's `mcp__server__tool`, Copilot's `server/tool` and pi's `mcp:server/tool`. */
export function mcpName(name: string): string | undefined {
  const parts =
    /^mcp__(.+?)(?:__(.+))?$/.exec(name) ?? /^mcp:([^/]+)(?:\/(.+))?$/.exec(name) ?? /^([^/]+)\/(.+)$/.exec(name);
  if (!parts || COPILOT_SET.test(name)) return undefined;
  return `${parts[1]}__${parts[2] ?? "*"}`;
}
