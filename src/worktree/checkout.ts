import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { Environment } from "../system/environment.ts";
import { messageOf } from "../system/errors.ts";
import { Git, requireRecentGit } from "../system/git.ts";
import { isFolder } from "../system/read-file.ts";
import { locked } from "./lock.ts";
import { decodeName, isFileOrLink, statOf } from "./names.ts";

type Places = [root: string, gitDir: string, commonDir: string];

/** Git's answer for a main checkout, which holds while its `.git` is the same folder. Each worktree would ask often. */
const topLevels = new Map<string, { identity: string; places: Places }>();

/** One working tree of a repository: the user's, or one of ours. */
export class Checkout {
  readonly root: string;
  readonly gitDir: string;
  readonly commonDir: string;
  /** The private object store, which only the user can read. */
  readonly objects: string;
  readonly #env: Environment;
  #git?: Git;
  #store?: Git;
  readonly #lock: string;
  readonly #scratch: string;

  constructor(root: string, gitDir: string, commonDir: string, env: Environment) {
    this.root = root;
    this.gitDir = gitDir;
    this.commonDir = commonDir;
    this.objects = join(commonDir, "crew", "private", "objects");
    this.#env = env;
    const stem = join(commonDir, "crew", gitDir === commonDir ? "main" : `linked-${basename(gitDir)}`);
    this.#lock = `${stem}.lock`;
    this.#scratch = `${stem}.scratch`;
  }

  static async around(folder: string, env: Environment): Promise<Checkout> {
    if (!isFolder(folder)) throw new Error(`There is no folder ${folder}.`);
    await requireRecentGit(folder, env);
    const marker = statSync(join(folder, ".git"), { throwIfNoEntry: false });
    const identity = marker && `${marker.ino} ${marker.birthtimeMs}`;
    const known = topLevels.get(folder);
    if (known && known.identity === identity) return new Checkout(...known.places, env);
    const answer = await Git.in(folder, env)
      .run(["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"])
      .catch((error) => {
        if (!/not a git repository \(or any|must be run in a work tree/.test(messageOf(error))) throw error;
        throw new Error(`${folder} is not in a git repository. Run "git init" in the project's folder to make one.`);
      });
    const [root, gitDir, commonDir, rest] = decodeName(answer).split("\n");
    if (!root || !gitDir || !commonDir || rest)
      throw new Error(`The path of the repository around ${JSON.stringify(folder)} has a line break in it.`);
    const places: Places = [resolve(root), realpathSync(gitDir), realpathSync(commonDir)];
    if (identity && marker?.isDirectory()) topLevels.set(folder, { identity, places });
    return new Checkout(...places, env);
  }

  /** It writes objects to the private store. Before a ref or an index of the user's may name one, `publish` it. */
  get git(): Git {
    this.#git ??= this.#gitAt(this.root, this.gitDir);
    return this.#git;
  }

  /** The same for refs and objects, which are there even when the working tree is not. */
  get store(): Git {
    this.#store ??= this.#gitAt(this.commonDir, this.commonDir);
    return this.#store;
  }

  /** Whether this is a worktree that the crew made. */
  get isOurs(): boolean {
    // Git names the record of a worktree of the user's after its folder.
    return (
      this.gitDir !== this.commonDir &&
      basename(this.gitDir).startsWith("crew-") &&
      !basename(this.root).startsWith("crew-")
    );
  }

  /** Another working tree of the same repository. */
  sibling({ root, gitDir }: Pick<Checkout, "root" | "gitDir">): Checkout {
    return new Checkout(root, gitDir, this.commonDir, this.#env);
  }

  #gitAt(root: string, gitDir: string): Git {
    mkdirSync(join(this.commonDir, "crew"), { recursive: true });
    mkdirSync(join(this.objects, "pack"), { recursive: true, mode: 0o700 });
    return Git.in(root, this.#env).with({
      GIT_DIR: gitDir,
      GIT_WORK_TREE: root,
      GIT_OBJECT_DIRECTORY: this.objects,
      // The quotes let the path hold the list's separator.
      GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${join(this.commonDir, "objects").replace(/["\\]/g, "\\$&")}"`,
    });
  }

  /** Runs `work` while no other part of crew reads or writes this checkout. Hold a child before its parent. */
  hold<T>(work: () => Promise<T>): Promise<T> {
    const tidy = async () => {
      await rm(this.#scratch, { recursive: true, force: true, maxRetries: 3 });
      if (!existsSync(this.gitDir)) await rm(this.#lock);
    };
    // What cannot be tidied now is tried again after the next hold.
    return locked(this.#lock, () => work().finally(() => tidy().catch(() => {})));
  }

  /** An unused path, emptied when the hold ends. */
  scratchPath(): string {
    mkdirSync(this.#scratch, { recursive: true, mode: 0o700 });
    return join(this.#scratch, randomUUID());
  }
}

export async function repositoryRoot(folder: string, env: Environment): Promise<string> {
  return (await Checkout.around(folder, env)).root;
}

/** The tracked and the untracked files that exist under `folder`, without the ignored ones. */
export async function listFiles(folder: string, env: Environment): Promise<string[]> {
  await Checkout.around(folder, env);
  const names = await Git.in(folder, env).records(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  return [...new Set(names)]
    .filter((name) => isFileOrLink(statOf(folder, name)))
    .map(decodeName)
    .sort();
}
