import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { Git } from "../system/git.ts";
import { pathWithin } from "../system/path-within.ts";
import { isFolder } from "../system/read-file.ts";

/** Git's folder for a linked worktree. What is kept there is no part of the work, and goes with the worktree. */
export function gitDirOf(root: string): string {
  const marker = join(root, ".git");
  return isFolder(marker) ? marker : resolve(root, readFileSync(marker, "utf8").replace("gitdir:", "").trim());
}

const originFileOf = (root: string) => join(gitDirOf(root), "crew-origin");

export function recordOrigin(path: string, repo: string): void {
  writeFileSync(originFileOf(path), repo);
}

/** A checkout, then the one that it was made from, and so on up to the user's. */
function originsFrom(repo: string): string[] {
  const isOurs = existsSync(join(repo, ".git")) && existsSync(originFileOf(repo));
  return [repo, ...(isOurs ? originsFrom(readFileSync(originFileOf(repo), "utf8")) : [])];
}

/** Turns paths into the checkouts that a worktree comes from into paths into the worktree. */
export class Relocation {
  readonly root: string;
  readonly origins: string[];
  readonly #git: Git;
  readonly #mention: RegExp;

  constructor({ repo, path }: { repo: string; path: string }, git: Git) {
    this.root = path;
    this.origins = originsFrom(repo);
    this.#git = git;
    const roots = this.origins.map((origin) => origin.replace(/[^\w/]/g, "\\$&")).join("|");
    this.#mention = new RegExp(
      `(?<=(?:^|[\\s"'=:,;(]|-[A-Z])/*)(?:${roots})(?:[/\\\\][^\\s"':,;]*)?(?![^\\s"':,;])`,
      "g",
    );
  }

  /** The same place in the worktree, whether or not anything is there. Nothing for a path that lies elsewhere. */
  counterpart(path: string): string | undefined {
    const found = this.#find(path);
    return found && join(this.root, found.inside);
  }

  /** An ignored file that the worktree was not given, such as a downloaded tool, is still used where it is. */
  path(path: string): string {
    const found = this.#find(path);
    if (!found) return path;
    const moved = join(this.root, found.inside);
    if (existsSync(moved) || !existsSync(path)) return moved;
    const git = this.#git.with({ GIT_DIR: undefined, GIT_WORK_TREE: undefined }, found.origin);
    const { status } = git.runSync(["check-ignore", "-q", "--", `./${found.inside}`]);
    return status === 1 ? moved : path;
  }

  /** For a path, a list of paths, or options or code that mention some. */
  text(text: string): string {
    const relocate = (piece: string) =>
      isAbsolute(piece) && existsSync(piece) ? this.path(piece) : piece.replace(this.#mention, (at) => this.path(at));
    return text.replace(new RegExp(`[^${delimiter}\\r\\n]+`, "g"), relocate);
  }

  #find(path: string): { origin: string; inside: string } | undefined {
    if (!isAbsolute(path)) return undefined;
    for (const spelling of existsSync(path) ? [path, realpathSync(path)] : [path])
      for (const origin of this.origins) {
        const inside = pathWithin(origin, spelling);
        if (inside !== undefined) return { origin, inside };
      }
    return undefined;
  }
}
