import { join } from "node:path";
import type { Environment } from "../../system/environment.ts";
import { readJsonFile } from "../../system/json-file.ts";
import { extensionStorage } from "./editor-data.ts";
import type { Paths } from "./paths.ts";

export const MCP_SERVER_NAME = "crew";
/** The names that Cline gives when it connects. */
export const CLINE_CLIENTS = { sdk: "@cline/core", extension: "Cline" };

const FILE = "cline_mcp_settings.json";

export interface McpEntry {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  timeout?: number;
  transport?: McpEntry;
  /** The tools that the user has ticked in the extension. */
  autoApprove?: string[];
}

/** The file that the CLI and the `next` engine share, then each editor's own, which the legacy engine reads. */
export function mcpSettingsFiles(paths: Paths, env: Environment, platform = process.platform): string[] {
  const inEditors = extensionStorage(paths.home, env, platform).map((folder) => join(folder, "settings", FILE));
  return [sharedFile(paths, env), ...inEditors];
}

/** The servers whose tools a child can get. */
export function readMcpServers(paths: Paths, env: Environment) {
  return serversIn(sharedFile(paths, env));
}

function sharedFile(paths: Paths, env: Environment): string {
  return env.CLINE_MCP_SETTINGS_PATH?.trim() || join(paths.settings, FILE);
}

function serversIn(file: string): Record<string, McpEntry | undefined> {
  return readJsonFile<{ mcpServers?: Record<string, McpEntry> }>(file)?.mcpServers ?? {};
}

/** The shortest time that any of Cline's files gives a call to our server. */
export function clineTimeoutSeconds(paths: Paths, env: Environment): number | undefined {
  const entries = mcpSettingsFiles(paths, env).flatMap((file) => serversIn(file)[MCP_SERVER_NAME] ?? []);
  const limits = entries.map(({ timeout }) =>
    typeof timeout === "number" ? Math.min(Math.max(timeout, 1), 3600) : 60,
  );
  return limits.length > 0 ? Math.min(...limits) : undefined;
}
