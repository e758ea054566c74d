import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type ProviderChoice, providerSettings } from "./providers.ts";

export const SCRIPTED = { providerId: "openai-compatible", modelId: "scripted" };

export interface ScratchHome {
  home: string;
  dataDir: string;
  /** A git repository with one commit. */
  workspace: string;
  /** A complete environment: nothing of the user's Cline, keys or git settings is in it. */
  env: Record<string, string>;
  /** Writes a file and its folders. A relative path is in the workspace. Returns the absolute path. */
  write(path: string, content: string | Uint8Array, mode?: number): string;
  /** Replaces Cline's providers. The first becomes the default. */
  setProviders(providers: Record<string, object>): void;
  git(...args: string[]): string;
  remove(): void;
}

/** A throwaway home whose Cline talks to the scripted model at `origin`. */
export async function createScratchHome(
  origin: string,
  { provider = "openai-compatible", model }: ProviderChoice = {},
): Promise<ScratchHome> {
  const usualProvider = { [provider]: providerSettings(origin, provider, model) };
  const root = realpathSync(mkdtempSync(join(tmpdir(), "crew-")));
  const home = join(root, "home");
  const dataDir = join(home, ".cline", "data");
  const workspace = join(root, "workspace");
  const env = {
    PATH: process.env.PATH ?? "",
    HOME: home,
    USERPROFILE: home,
    CLINE_TELEMETRY_DISABLED: "1",
    CLINE_NO_AUTO_UPDATE: "1",
    CLINE_API_BASE_URL: origin,
    // Otherwise a hub started here would collide with the user's own.
    CLINE_HUB_PORT: String(await freePort()),
  };
  const scratch: ScratchHome = {
    home,
    dataDir,
    workspace,
    env,
    write(path, content, mode) {
      const file = resolve(workspace, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content, { mode });
      return file;
    },
    setProviders(providers) {
      const entries = Object.entries(providers).map(([provider, settings]) => [
        provider,
        {
          settings: { provider, ...settings },
          updatedAt: new Date().toISOString(),
          tokenSource: "auth" in settings ? "oauth" : "manual",
        },
      ]);
      const file = { version: 1, lastUsedProvider: entries[0]?.[0], providers: Object.fromEntries(entries) };
      scratch.write(join(dataDir, "settings", "providers.json"), JSON.stringify(file));
    },
    git: (...args) => execFileSync("git", args, { cwd: workspace, env, encoding: "utf8" }),
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };

  scratch.write(join(home, ".gitconfig"), "[user]\nname = scratch\nemail = scratch@example.invalid\n");
  scratch.write(
    join(dataDir, "settings", "global-settings.json"),
    '{"telemetryOptOut":true,"autoUpdateEnabled":false}',
  );
  scratch.setProviders(usualProvider);
  mkdirSync(workspace);
  scratch.git("init", "--quiet", "--initial-branch=main");
  scratch.git("commit", "--quiet", "--allow-empty", "--message=Start");
  return scratch;
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
