import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Git } from "../../system/git.ts";
import type { Checkout } from "../checkout.ts";
import { stage, type TreeEntry } from "../trees.ts";

/** Outranks every .gitattributes, so that a file goes in and comes out byte for byte. */
const ATTRIBUTES = "* -text -filter -ident -working-tree-encoding !merge\n";

export interface FileVersion extends TreeEntry {
  /** Git's mode tells only whether a file can be run. */
  permissions?: number;
}

/** Absent on one side where the file did not exist. */
export interface FileStep {
  name: string;
  before?: FileVersion;
  after?: FileVersion;
}

/**
 * The private git folder that holds what runs changed in a repository's checkouts. Snapshots cannot serve for this:
 * they pass through the user's filters, which may drop part of a file. Use it while the checkout is held.
 */
export class RecordStore {
  readonly checkout: Checkout;
  readonly root: string;
  readonly folder: string;
  /** Names the checkout within its repository, wherever that is moved to. */
  readonly key: string;

  constructor(checkout: Checkout) {
    const { root, gitDir, commonDir } = checkout;
    this.checkout = checkout;
    this.root = root;
    this.folder = join(commonDir, "crew", "record");
    this.key = gitDir === commonDir ? "main" : `linked-${basename(gitDir)}`;
  }

  get git(): Git {
    return this.checkout.git.with({
      GIT_DIR: this.folder,
      GIT_OBJECT_DIRECTORY: undefined,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined,
    });
  }

  /** Git that stores nothing which the user's repository has already. */
  get borrowing(): Git {
    return this.git.with({
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(this.checkout.commonDir, "objects")),
    });
  }

  scratchPath(): string {
    return this.checkout.scratchPath();
  }

  async create(): Promise<void> {
    if (existsSync(this.folder)) return;
    const draft = this.scratchPath();
    mkdirSync(join(draft, "info"), { recursive: true, mode: 0o700 });
    writeFileSync(join(draft, "info", "attributes"), ATTRIBUTES);
    const format = await this.checkout.git.line(["rev-parse", "--show-object-format"]);
    const git = this.git.with({ GIT_DIR: draft, GIT_WORK_TREE: undefined });
    await git.run(["init", "--bare", "--template=", `--object-format=${format}`]);
    try {
      renameSync(draft, this.folder);
    } catch (error) {
      // Another checkout of the repository may have been first.
      if (!existsSync(this.folder)) throw error;
    }
  }

  /** A tree of just these files. */
  async treeOf(files: Iterable<[string, TreeEntry | undefined]>): Promise<string> {
    const git = this.borrowing.with({ GIT_INDEX_FILE: this.scratchPath() });
    await stage(
      git,
      [...files].flatMap(([name, after]) => (after ? { name, after } : [])),
    );
    return git.line(["write-tree"]);
  }

  sideOf(steps: FileStep[], side: "before" | "after"): Promise<string> {
    return this.treeOf(steps.map((step) => [step.name, step[side]]));
  }

  /** Copies the steps' borrowed objects, which the user's `git gc` may otherwise delete. Returns the pack's name. */
  async keep(steps: FileStep[]): Promise<string | undefined> {
    const objects = new Set(steps.flatMap(({ before, after }) => [before?.object ?? [], after?.object ?? []].flat()));
    if (objects.size === 0) return undefined;
    const input = `${[...objects].join("\n")}\n`;
    return this.borrowing.line(["pack-objects", "-q", join(this.folder, "objects", "pack", "pack")], { input });
  }
}
