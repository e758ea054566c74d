import { existsSync, globSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../system/environment.ts";

const STORAGE = "User/globalStorage/saoudrizwan.{claude-dev,cline-nightly}";

/** Where code-server keeps both its extensions and its settings. */
export function codeServerFolder(home: string, env: Environment, platform: NodeJS.Platform): string {
  return platform === "win32"
    ? join(env.LOCALAPPDATA?.trim() || join(home, "AppData", "Local"), "code-server", "Data")
    : join(env.XDG_DATA_HOME?.trim() || join(home, ".local", "share"), "code-server");
}

/** The folder that each editor has given the extension, in the editors where it has run. */
export function extensionStorage(home: string, env: Environment, platform = process.platform): string[] {
  const configs: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, "Library", "Application Support"),
    win32: env.APPDATA?.trim() || join(home, "AppData", "Roaming"),
  };
  const config = configs[platform] ?? (env.XDG_CONFIG_HOME?.trim() || join(home, ".config"));
  const under = (cwd: string, pattern: string) =>
    existsSync(cwd) ? globSync(pattern, { cwd }).map((found) => join(cwd, found)) : [];
  return [
    ...under(config, `*/${STORAGE}`),
    ...under(home, `{.*-server*/data,.var/app/*/config/*}/${STORAGE}`),
    ...under(codeServerFolder(home, env, platform), STORAGE),
  ].sort();
}
