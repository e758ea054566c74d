// A stand-in for what the extension's `next` engine puts around its SDK: the MCP server's tools, and the hook files.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const VERSION = "4.1.13";

export async function localRuntimeFor(sdk) {
  return { extraTools: await mcpTools(sdk), hooks, configExtensions: ["rules", "skills", "plugins"] };
}

async function mcpTools({ createMcpTools }) {
  const file = join(process.env.HOME, ".cline/data/settings/cline_mcp_settings.json");
  if (!existsSync(file)) return [];
  const { command, args } = JSON.parse(readFileSync(file, "utf8")).mcpServers.crew;
  const client = new Client({ name: "Cline", version: VERSION });
  await client.connect(new StdioClientTransport({ command, args, env: process.env, cwd: process.env.HOME }));
  const provider = {
    listTools: async () => (await client.listTools()).tools,
    callTool: (call) => client.callTool({ name: call.toolName, arguments: call.arguments }),
  };
  return createMcpTools({ serverName: "crew", provider });
}

function runHook(hookName, { conversationId }, fields) {
  const file = join(process.cwd(), ".clinerules/hooks", hookName);
  const input = JSON.stringify({ clineVersion: VERSION, hookName, taskId: conversationId, ...fields });
  return existsSync(file) ? JSON.parse(execFileSync(file, { input, encoding: "utf8" })) : {};
}

/** Only what a tool's hook adds is passed on. */
const hooks = {
  beforeRun({ snapshot }) {
    for (const event of ["TaskStart", "UserPromptSubmit"]) runHook(event, snapshot);
  },
  beforeTool({ snapshot, toolCall, input }) {
    const flat = Object.entries(input).map(([key, it]) => [key, typeof it === "string" ? it : JSON.stringify(it)]);
    const preToolUse = { toolName: toolCall.toolName, parameters: Object.fromEntries(flat) };
    const { cancel, errorMessage, contextModification } = runHook("PreToolUse", snapshot, { preToolUse });
    return cancel ? { stop: true, reason: errorMessage } : { appendContext: contextModification };
  },
  afterRun({ snapshot, result }) {
    if (result.status === "aborted") runHook("TaskCancel", snapshot);
  },
};
