import { existsSync, mkdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { attempt } from "../system/attempt.ts";
import type { SandboxPlace } from "./place.ts";

interface Tool {
  /** Its own folder in the home, which also holds its programs and settings and so stays read-only. */
  folder: string;
  /** The variable that moves that folder. */
  variable?: string;
  caches: string;
  /** The files of a project that needs it, perhaps for the first time on this machine. */
  signs?: string;
}

const TOOLS: Tool[] = [
  { folder: ".", caches: ".npm .cache" },
  { folder: ".yarn", caches: "berry", signs: ".yarnrc.yml" },
  { folder: ".local/share/pnpm", variable: "PNPM_HOME", caches: "store", signs: "pnpm-lock.yaml" },
  { folder: ".pnpm-store", caches: "." },
  { folder: ".bun", variable: "BUN_INSTALL", caches: "install/cache", signs: "bun.lock bun.lockb" },
  { folder: ".cargo", variable: "CARGO_HOME", caches: "registry git", signs: "Cargo.toml" },
  { folder: "go", variable: "GOPATH", caches: "pkg", signs: "go.mod" },
  { folder: ".m2", caches: "repository wrapper", signs: "pom.xml" },
  { folder: ".gradle", variable: "GRADLE_USER_HOME", caches: "caches wrapper daemon native .tmp", signs: "gradlew" },
  { folder: ".nuget", caches: "packages" },
  { folder: ".bundle", caches: "cache" },
];
const VARIABLE =
  /^(XDG_CACHE_HOME|npm_config_(cache|store_dir)|YARN_CACHE_FOLDER|(PIP|UV|POETRY|BUN_INSTALL)_CACHE_DIR|GO(MOD)?CACHE)$/i;

/** The folders that package managers download to. A missing one is made, because no command could make it. */
export function packageCaches({ home, env, roots: [root] }: Pick<SandboxPlace, "home" | "env" | "roots">): string[] {
  const usual = TOOLS.flatMap(({ folder, variable = "", caches, signs }) => {
    const moved = env[variable]?.split(":")[0];
    const at = moved && isAbsolute(moved) ? moved : join(home, folder);
    const isUsed = existsSync(at) || signs?.split(" ").some((name) => existsSync(join(root, name)));
    return isUsed ? caches.split(" ").map((cache) => join(at, cache)) : [];
  });
  const chosen = Object.entries(env).flatMap(([name, at = ""]) => (VARIABLE.test(name) && isAbsolute(at) ? at : []));
  const caches = [...usual, ...chosen];
  for (const cache of caches) attempt(() => mkdirSync(cache, { recursive: true }));
  return caches;
}
