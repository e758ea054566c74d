import { existsSync, mkdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { attempt } from "../system/attempt.ts";
import type { Environment } from "../system/environment.ts";

/** By the tool's own folder, which also holds its programs and settings and so stays read-only. */
const IN_HOME: Record<string, string[]> = {
  ".": [".npm", ".cache"],
  ".yarn": ["berry"],
  ".local/share/pnpm": ["store"],
  ".pnpm-store": ["."],
  ".bun": ["install/cache"],
  ".cargo": ["registry", "git"],
  go: ["pkg"],
  ".m2": ["repository", "wrapper"],
  ".gradle": ["caches", "wrapper", "daemon", "native", ".tmp"],
  ".nuget": ["packages"],
  ".bundle": ["cache"],
};
const VARIABLE =
  /^(XDG_CACHE_HOME|npm_config_(cache|store_dir)|YARN_CACHE_FOLDER|(PIP|UV|POETRY|BUN_INSTALL)_CACHE_DIR|GO(MOD)?CACHE)$/i;

/** The folders that package managers download to. A missing one is made, because no command could make it. */
export function packageCaches(home: string, env: Environment): string[] {
  const usual = Object.entries(IN_HOME).flatMap(([tool, caches]) =>
    existsSync(join(home, tool)) ? caches.map((cache) => join(home, tool, cache)) : [],
  );
  const chosen = Object.entries(env).flatMap(([name, at = ""]) => (VARIABLE.test(name) && isAbsolute(at) ? at : []));
  const caches = [...usual, ...chosen];
  for (const cache of caches) attempt(() => mkdirSync(cache, { recursive: true }));
  return caches;
}
