import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "../../system/environment.ts";

export type Paths = ReturnType<typeof resolvePaths>;

/** Where Cline keeps its files, by its own rules, and where ours go among them. */
export function resolvePaths(env: Environment) {
  const given = (name: string, otherwise: string) => resolve(env[name]?.trim() || otherwise);
  const home = given("HOME", homedir());
  const clineDir = given("CLINE_DIR", join(home, ".cline"));
  const data = given("CLINE_DATA_DIR", join(clineDir, "data"));
  const settings = join(data, "settings");
  const ours = join(data, "plugins", "subagents");
  return {
    home,
    /** The one global folder that both hosts read. */
    globalHooks: join(home, "Documents", "Cline", "Hooks"),
    /** The user's folders of Cline and of other tools, which may hold agents and skills. */
    toolHomes: {
      cline: clineDir,
      claude: given("CLAUDE_CONFIG_DIR", join(home, ".claude")),
      codex: given("CODEX_HOME", join(home, ".codex")),
      opencode: join(given("XDG_CONFIG_HOME", join(home, ".config")), "opencode"),
    },
    plugins: join(clineDir, "plugins"),
    sessions: given("CLINE_SESSION_DATA_DIR", join(data, "sessions")),
    providers: given("CLINE_PROVIDER_SETTINGS_PATH", join(settings, "providers.json")),
    globalSettings: given("CLINE_GLOBAL_SETTINGS_PATH", join(settings, "global-settings.json")),
    data,
    /** The editor extension's own settings, and its keys. */
    globalState: join(data, "globalState.json"),
    secrets: join(data, "secrets.json"),
    settings,
    ledger: join(ours, "ledger.db"),
    hosts: join(ours, "hosts"),
    /** Copies of the SDK in Cline's binary, for detached runs. */
    sdkCopies: join(ours, "sdk"),
    guard: join(ours, "guard"),
    trust: join(ours, "guard", "trust.json"),
    handoffs: join(ours, "handoffs"),
    mcpClients: join(ours, "mcp-clients"),
    models: join(ours, "models"),
    learnedWindows: join(ours, "learned-windows.json"),
    worktrees: join(ours, "worktrees"),
    sandboxes: join(ours, "sandboxes"),
    /** Where the user installs Temporal's packages. */
    temporal: join(ours, "temporal"),
    sentRuns: join(ours, "sent-runs"),
    /** Not among the caches, which a sandboxed job may write, nor in `data`, where it could not commit. */
    workerRepository: join(given("XDG_STATE_HOME", join(home, ".local", "state")), "cline-crew", "worker"),
  };
}
