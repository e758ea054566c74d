import { statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isDerived, walk } from "../guard/listing.ts";
import { exists, isWithin } from "../guard/paths.ts";
import { isSecret } from "../guard/secrets.ts";
import { attempt } from "../system/attempt.ts";
import { Git } from "../system/git.ts";
import { decodeName } from "../worktree/names.ts";
import type { SandboxPlace } from "./place.ts";

/** A search of a crowded home could give up before it came to these. */
const IN_HOME =
  `.ssh .aws .kube .docker .gnupg .azure .password-store .config/gcloud .config/gh .cargo/credentials .npmrc .netrc
  .cargo/credentials.toml .gem/credentials .codex/auth.json .claude/.credentials.json .git-credentials .pypirc`.split(
    /\s+/,
  );
const IN_SYSTEM = ["/etc/shadow", "/etc/gshadow", "/run/secrets"];

const verdicts = new Map<string, { changedAt: number; size: number; isSecret: boolean }>();

/**
 * The guard's secret files that a command must not read. A mount needs a path, so they are searched for, nearest first
 * and only so far: in the home, in the user's checkout and beside it.
 */
export async function secretFiles(place: SandboxPlace, isReadOnly: boolean, temps: string[]): Promise<string[]> {
  const { roots, origins, home, worktrees } = place;
  const [root] = roots;
  const beside = dirname(origins.at(-1) ?? root);
  const tops = [...new Set([home, ...origins, ...(["/", ...temps].includes(beside) ? [] : [beside])])];
  const passed = [...tops, ...roots, ...temps, worktrees, place.sandboxes];
  // What its worktree was given, or has from git, is no secret from it.
  const isShared = (path: string) =>
    origins.some((origin) => isWithin(path, origin) && exists(join(root, relative(origin, path))));
  const outside = tops.filter((top) => !roots.includes(top)).flatMap((top) => secretsUnder(top, home, passed));
  return [
    ...[...IN_HOME.map((name) => join(home, name)), ...IN_SYSTEM].filter(exists),
    ...outside.filter((path) => !isShared(path)),
    // The guard keeps these from a read-only shell only for as long as it can tell what a command reads.
    ...(isReadOnly ? await untracked(secretsUnder(root, home, passed), place) : []),
  ];
}

function secretsUnder(top: string, home: string, passed: string[]): string[] {
  const found: string[] = [];
  walk(top, ({ path: inside, name }) => {
    const path = `${top}/${inside}`;
    if (!isSecretNow(path, home))
      return name !== ".git" && name !== ".npm" && !isDerived(name) && !passed.includes(path);
    found.push(path);
    return false;
  });
  return found;
}

/** A program's settings are judged by their text, and a home has thousands. So each is read again only once it changes. */
function isSecretNow(path: string, home: string): boolean {
  const stats = path.startsWith(`${home}/.`) ? attempt(() => statSync(path)) : undefined;
  if (!stats) return isSecret(path, home);
  const known = verdicts.get(path);
  if (known?.changedAt === stats.ctimeMs && known.size === stats.size) return known.isSecret;
  const verdict = { changedAt: stats.ctimeMs, size: stats.size, isSecret: isSecret(path, home) };
  verdicts.set(path, verdict);
  return verdict.isSecret;
}

/** To hide a tracked file would hide nothing, and git would report it as changed. */
async function untracked(paths: string[], { roots: [root], env }: SandboxPlace): Promise<string[]> {
  if (paths.length === 0) return [];
  const patterns = [...new Set(paths.map((path) => `*${basename(path)}`))];
  const names = await Git.in(root, env)
    .records(["ls-files", "-z", "--", ...patterns])
    .catch(() => []);
  const tracked = new Set(names.map((name) => join(root, decodeName(name))));
  return paths.filter((path) => !tracked.has(path));
}
