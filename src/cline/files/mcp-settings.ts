import { existsSync, globSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../system/environment.ts";
import { readJsonFile } from "../../system/json-file.ts";
import type { Paths } from "./paths.ts";

export const MCP_SERVER_NAME = "crew";
/** The names that Cline gives when it connects. */
export const CLINE_CLIENTS = { sdk: "@cline/core", extension: "Cline" };

const FILE = "cline_mcp_settings.json";
const IN_EDITOR = "User/globalStorage/saoudrizwan.{claude-dev,cline-nightly}";

export interface McpEntry {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  timeout?: number;
  transport?: McpEntry;
  /** The tools that the user has ticked in the extension. */
  autoApprove?: string[];
}

/** The file that the CLI and the newer extension share, then each editor's own, which the older extension reads. */
export function mcpSettingsFiles(paths: Paths, env: Environment, platform = process.platform): string[] {
  const { home } = paths;
  const configs: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, "Library", "Application Support"),
    win32: env.APPDATA?.trim() || join(home, "AppData", "Roaming"),
  };
  const config = configs[platform] ?? (env.XDG_CONFIG_HOME?.trim() || join(home, ".config"));
  const under = (cwd: string, pattern: string) =>
    existsSync(cwd)
      ? globSync(`${pattern}/${IN_EDITOR}`, { cwd }).map((found) => join(cwd, found, "settings", FILE))
      : [];
  return [
    sharedFile(paths, env),
    ...[...under(config, "*"), ...under(home, "{.*-server*/data,.var/app/*/config/*}")].sort(),
  ];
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
