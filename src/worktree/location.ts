import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Environment } from "../system/environment.ts";
import { pathWithin } from "../system/path-within.ts";
import { Checkout } from "./checkout.ts";
import { isReady } from "./folder.ts";
import { gitDirOf } from "./relocation.ts";

export interface WorktreeLocation {
  /** Letters, digits, "_", "-" and single dots. */
  id: string;
  /** The top level of the checkout that the parent sees. It may be a linked worktree, even one of ours. */
  repo: string;
  /** The user's checkout, where `repo` is one of ours. */
  origin?: string;
  /** Where the worktree goes, outside `repo`. */
  path: string;
  /** A folder beside `path`, in which worktrees that follow one another hand their files on. */
  spares?: string;
}

export interface Checkouts {
  /** Absent where a worktree has outlived the one that it was made from. */
  parent?: Checkout;
  child: Checkout;
}

/** Whether neither the checkout nor its repository is where the worktree was made from it. */
export const isStranded = ({ repo, path }: WorktreeLocation) =>
  !existsSync(join(repo, ".git")) && isReady(path) && !existsSync(gitDirOf(path));

export const ifMoved = ({ id }: Pick<WorktreeLocation, "id">) =>
  `If the repository was moved or renamed, run \`crew merge ${id}\` from its new place. To give the work up: \`crew discard ${id}\`.`;

export async function findCheckouts({ id, repo, path }: WorktreeLocation, env: Environment): Promise<Checkouts> {
  if (isStranded({ id, repo, path }))
    throw new Error(`There is no longer a repository at ${repo}. The files are kept in ${path}. ${ifMoved({ id })}`);
  const isOrphan = !existsSync(repo) && isReady(path);
  const found = await Checkout.around(isOrphan ? path : repo, env);
  const child = new Checkout(path, join(found.commonDir, "worktrees", `crew-${id}`), found.commonDir, env);
  if (isOrphan) return { child };
  if (realpathSync(repo) !== realpathSync(found.root))
    throw new Error(`${repo} is not the top level of its repository, which is ${found.root}.`);
  if (holds(found.root, real(path)) || holds(real(path), found.root))
    throw new Error(`A worktree must lie apart from its repository, and ${path} overlaps ${found.root}.`);
  if (found.gitDir === child.gitDir) throw new Error(`The worktree ${repo} already has the id ${id}.`);
  return { parent: found, child };
}

const holds = (folder: string, path: string) => pathWithin(folder, path) !== undefined;

function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(real(dirname(path)), basename(path));
}
