import { chmodSync, existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { MCP_SERVER_NAME, type McpEntry, mcpSettingsFiles } from "../cline/files/mcp-settings.ts";
import { PACKAGE_ROOT } from "../cline/files/package.ts";
import type { Paths } from "../cline/files/paths.ts";
import type { Sdk } from "../cline/runner/backend.ts";
import type { Environment } from "../system/environment.ts";
import { messageOf } from "../system/errors.ts";
import { LOOKING_TOOLS } from "./offer.ts";

const TIMEOUT_SECONDS = 600;
/** The extension gives a server almost none of the user's environment. */
const CARRIED = ["CLINE_DIR", "CLINE_DATA_DIR"];

type Servers = Record<string, McpEntry | undefined>;

export interface Edit {
  file: string;
  /** Present where the file was left as it was. */
  fault?: string;
}

/** Adds our server to each of Cline's MCP settings files. What the user set on an earlier entry of ours stays. */
export function installServer(sdk: Sdk, paths: Paths, env: Environment): Promise<Edit[]> {
  const launch = { command: process.execPath, args: [join(PACKAGE_ROOT, "bin", "crew.mjs"), "mcp", "--unless-plugin"] };
  const carried = Object.fromEntries(CARRIED.flatMap((name) => (env[name]?.trim() ? [[name, env[name]]] : [])));
  const pointed = (entry?: McpEntry) => ({ type: "stdio", ...entry, ...launch, env: { ...entry?.env, ...carried } });
  return editAll(sdk, mcpSettingsFiles(paths, env), (servers) => {
    const old = ours(servers);
    servers[MCP_SERVER_NAME] = old?.transport
      ? { autoApprove: LOOKING_TOOLS, ...old, transport: pointed(old.transport) }
      : { timeout: TIMEOUT_SECONDS, autoApprove: LOOKING_TOOLS, ...pointed(old) };
  });
}

export function uninstallServer(sdk: Sdk, paths: Paths, env: Environment): Promise<Edit[]> {
  return editAll(sdk, mcpSettingsFiles(paths, env).filter(existsSync), (servers) => {
    if (ours(servers)) delete servers[MCP_SERVER_NAME];
  });
}

function ours(servers: Servers): McpEntry | undefined {
  const entry = servers[MCP_SERVER_NAME];
  const { command, args = [] } = entry?.transport ?? entry ?? {};
  if (entry && !/\b(cline-)?crew(\.mjs)? mcp\b/.test([command, ...args].join(" ")))
    throw new Error(`it has another server named "${MCP_SERVER_NAME}". Rename that one first.`);
  return entry;
}

/** Through Cline's own writer, which takes the lock that a running Cline respects. */
async function editAll(sdk: Sdk, files: readonly string[], change: (servers: Servers) => void): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const file of files) {
    try {
      // It replaces the file, which would cut a link and open other servers' keys to every user.
      const [target, mode] = existsSync(file) ? [realpathSync(file), statSync(file).mode] : [file, 0o600];
      await sdk.updateMcpSettingsFile(target, (settings) => {
        settings.mcpServers ??= {};
        change(settings.mcpServers as Servers);
      });
      chmodSync(target, mode);
      edits.push({ file });
    } catch (error) {
      edits.push({ file, fault: messageOf(error) });
    }
  }
  return edits;
}
