import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { COMPILE_CACHE } from "./host.ts";

/** The official SDK's client. Like an editor, it starts the server outside the project. */
export async function connect(world, { name = "test", version = "1", args = [], root } = {}) {
  const client = new Client({ name, version }, { capabilities: root ? { roots: {} } : {} });
  if (root) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  const env = { ...world.env, NODE_COMPILE_CACHE: COMPILE_CACHE };
  const server = { command: process.execPath, args: [world.crewBin, "mcp", ...args], env, cwd: world.home };
  const transport = new StdioClientTransport(server);
  await client.connect(transport);
  world.onClose(() => client.close());
  async function use(name, input = {}, options) {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
    return { ...JSON.parse(content[0].text), isError };
  }
  return { client, use, pid: transport.pid };
}
