import { join } from "node:path";
import { exists, isBelow, isWithin, real } from "../guard/paths.ts";
import { excludesFor, gitRules } from "./git-rules.ts";
import { packageCaches } from "./package-caches.ts";
import type { SandboxPlace, SandboxPolicy } from "./place.ts";
import { type FileRules, isWritable } from "./rules.ts";
import { secretFiles } from "./secret-files.ts";

/** Cline runs the hooks and plugins in these, outside any sandbox. */
const RESERVED = [".cline", ".clinerules"];
const PROJECT_SETTINGS = [".claude/settings.json", ".claude/settings.local.json", ".mcp.json"];

const settled = (paths: string[]) => [...new Set(paths.map(real))];

/** The rules for a command, by the files as they are now. */
export async function fileRules(place: SandboxPlace, policy: SandboxPolicy): Promise<FileRules> {
  const { roots, origins, home, env, keys, worktrees } = place;
  const temps = settled(["/tmp", "/var/tmp", env.TMPDIR || "/tmp"]).filter((at) => at !== "/" && at !== home);
  const guarded = settled(place.guarded);
  const inRoots = (path: string) => roots.some((root) => isWithin(path, root));
  // A command could turn a path in its own folders into a link to anywhere.
  const allowed = policy.isReadOnly ? [] : settled(policy.write.filter((path) => !inRoots(path)));
  const [git, found] = await Promise.all([
    policy.isReadOnly ? undefined : gitRules(roots[0], origins.length > 0, env),
    secretFiles(place, policy.isReadOnly, temps),
  ]);
  const isOpened = (secret: string) =>
    roots.some((root) => isWithin(root, secret)) || allowed.some((path) => isWithin(path, secret));
  const secrets = settled(found).filter((secret) => !isOpened(secret));
  const hidden = [...new Set([...secrets, ...settled(keys.hidden)])].filter(exists);
  const outermost = hidden.filter((path) => !hidden.some((other) => isBelow(path, other)));
  const reading = { hidden: outermost, shown: keys.shown.map(real).filter(exists) };
  if (!git) return { ...reading, write: [], readOnly: [], reserved: [] };

  const extra = [...settled(packageCaches(place).filter((path) => !inRoots(path))), ...allowed];
  const write = [
    ...roots,
    ...temps,
    ...settled(git.write),
    ...extra.filter((at) => !guarded.some((it) => isWithin(at, it))),
  ];
  const reserved = roots.flatMap((root) => RESERVED.map((name) => join(root, name)));
  const readOnly = settled([
    // Any of these may itself lie in a temporary folder.
    ...[home, worktrees, ...origins].filter((path) => !inRoots(path) && !allowed.some((at) => isWithin(path, at))),
    ...git.readOnly.filter((path) => !allowed.includes(path)),
    ...roots.flatMap((root) => PROJECT_SETTINGS.map((name) => join(root, name))),
    ...guarded,
  ]).filter((path) => exists(path) && !roots.includes(path));
  // A rule that changes nothing would start another sandbox whenever its file is made or replaced, as the ledger's are.
  const isNeeded = (path: string) =>
    isWritable(path, { ...reading, write, readOnly: readOnly.filter((other) => other !== path), reserved });
  const kept = [...readOnly.filter(isNeeded), ...settled(reserved)];
  return {
    ...reading,
    write: [...new Set(write)],
    readOnly: kept,
    reserved,
    sharedGit: git.sharedGit && !allowed.includes(git.sharedGit) ? git.sharedGit : undefined,
    excludes: excludesFor(git, kept),
  };
}
