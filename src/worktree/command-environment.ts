import { createHash } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import type { Environment } from "../system/environment.ts";
import { Git } from "../system/git.ts";
import { assignPort } from "./port.ts";
import { isVirtualEnvironment, layerEnvironment, SCRIPTS, siteCustomization } from "./python.ts";
import { gitDirOf, Relocation } from "./relocation.ts";

/** With these, as a git hook has them, git in the worktree would work on the user's checkout. */
const DROPPED = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;
/** These name the user's own things, even where those lie in the checkout. */
const KEPT = /^(HOME|USERPROFILE|XDG_.*|CLINE_.*|GIT_CONFIG_.*)$/;

/**
 * The environment in which a command runs the code of the worktree at `path`, and not that of the checkout `repo` that
 * it was made from. It includes the worktree's `CREW_PORT`. Without a worktree it is `env`.
 */
export async function environmentIn(
  worktree: { repo: string; path: string } | undefined,
  env: Environment,
): Promise<Environment> {
  if (!worktree || !existsSync(join(worktree.path, ".git"))) return env;
  const relocation = new Relocation(worktree, Git.in(worktree.path, env));
  const searchPath = (value: string) => value.split(delimiter).flatMap((folder) => programFolders(folder, relocation));
  const moved: Record<string, string> = { CREW_PORT: `${await assignPort(worktree.path)}` };
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || DROPPED.test(name)) continue;
    if (/^path$/i.test(name)) moved[name] = searchPath(value).join(delimiter);
    else if (/^(VIRTUAL_ENV|UV_PROJECT_ENVIRONMENT)$/.test(name) && isAbsolute(value) && isVirtualEnvironment(value))
      moved[name] = layerOver(value, relocation);
    else moved[name] ??= KEPT.test(name) ? value : relocation.text(value);
  }
  const startUp = madeOnce("python", relocation, (folder) =>
    writeFileSync(join(folder, "sitecustomize.py"), siteCustomization(relocation)),
  );
  return { ...moved, PYTHONPATH: [moved.PYTHONPATH, startUp].filter(Boolean).join(delimiter) };
}

/** What the worktree builds comes before what the user has built or downloaded there. */
function programFolders(folder: string, relocation: Relocation): string[] {
  if (isAbsolute(folder) && basename(folder) === SCRIPTS && isVirtualEnvironment(dirname(folder)))
    return [join(layerOver(dirname(folder), relocation), SCRIPTS)];
  return [...new Set([relocation.counterpart(folder) ?? folder, relocation.path(folder)])];
}

/** An ignored environment in the checkout has its layer at the same place in the worktree already. */
function layerOver(source: string, relocation: Relocation): string {
  const provided = relocation.counterpart(source);
  if (provided && isVirtualEnvironment(provided)) return provided;
  return madeOnce(realpathSync(source), relocation, (layer) => layerEnvironment(source, layer, relocation));
}

/** A folder of the worktree's own, outside its files. What is made holds the worktree's path, so the name does too. */
function madeOnce(subject: string, { root }: Relocation, make: (folder: string) => void): string {
  const name = createHash("sha256").update(`${root}\0${subject}`).digest("hex").slice(0, 8);
  const folder = join(gitDirOf(root), "crew-env", name);
  if (existsSync(`${folder}.made`)) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  make(folder);
  writeFileSync(`${folder}.made`, "");
  return folder;
}
