import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { LAUNCHES, WAIT_ROUND } from "../cline/messages/tool-names.ts";
import { DELEGATION_RULE, describeTool, PARENT_TOOLS, type ToolName } from "../tools/definitions.ts";

/** A server sees no conversation, so it has folded nothing to recall. */
export const MCP_TOOLS: readonly ToolName[] = PARENT_TOOLS.filter((name: string) => name !== "recall_output");

const NAME_A_PROJECT = [...LAUNCHES, "list_agent_presets", "list_skills"];
const ONLY_LOOK = /^(get|list|read|wait)_/;

export const LOOKING_TOOLS = MCP_TOOLS.filter((name) => ONLY_LOOK.test(name));

export const NOTHING_IS_PUSHED = "Nothing is sent to you: call wait_subagents for each result before you finish.";
export const INSTRUCTIONS = DELEGATION_RULE.replace(/^- Results reach you.*$/m, `- ${NOTHING_IS_PUSHED}`);

/** The plugin's tools, less the options that need a conversation. `workspace` says whether calls name the project. */
export function offer(workspace: "fixed" | "optional" | "required"): Tool[] {
  return MCP_TOOLS.map((name) => {
    const { description, inputSchema } = describeTool(name);
    const { notifyParent: _, context: __, ...properties } = inputSchema.properties as Record<string, object>;
    const required = [...((inputSchema.required as string[] | undefined) ?? [])];
    if (workspace !== "fixed" && NAME_A_PROJECT.includes(name)) {
      properties.workspace = { type: "string", description: "The absolute path of your project." };
      if (workspace === "required") required.push("workspace");
    }
    if (name === "wait_subagents") properties[WAIT_ROUND] = { type: "integer" };
    return {
      name,
      description,
      inputSchema: { type: "object", properties, required },
      annotations: { readOnlyHint: LOOKING_TOOLS.includes(name) },
    };
  });
}
