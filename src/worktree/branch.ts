import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../system/environment.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { Git, nulEnded } from "../system/git.ts";
import { type FileChange, filesChanged, patchBetween, summarise } from "./changes.ts";
import { Checkout } from "./checkout.ts";
import { stateOf } from "./folder.ts";
import { recordBranch } from "./held.ts";
import { findCheckouts, type WorktreeLocation } from "./location.ts";
import { decodeName, encodeName } from "./names.ts";
import { writeRefs } from "./refs.ts";

/** A file system takes 255 bytes for a name, and git adds ".lock". */
const MAX_NAME_BYTES = 250;
/** A signer may be waiting for a passphrase that nobody is there to give. */
const SIGNING_MS = 60_000;
const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];

/** The user's repository, as the place of a new branch. Nothing here touches their files, index or HEAD. */
export class BranchRepository {
  readonly #root: string;
  readonly #env: Environment;
  /** It runs no hook, and writes to the user's own object store. */
  readonly #git: Git;
  readonly #asUser: Git;

  constructor(root: string, env: Environment) {
    this.#root = root;
    this.#env = env;
    this.#git = Git.in(root, env);
    this.#asUser = Git.asUser(root, env);
  }

  /** The commit at HEAD, the branch that is checked out, and how many files differ from that commit. */
  async head(): Promise<{ base: string; from?: string; uncommitted: number }> {
    const [base, from, changes] = await Promise.all([
      this.#commitAt("HEAD"),
      this.#git.line(["branch", "--show-current"]),
      this.#git.records(["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"]),
    ]);
    if (!base) throw new Error(`--branch starts from HEAD, and ${this.#root} has no commit yet. Make one first.`);
    return { base, from: decodeName(from) || undefined, uncommitted: changes.length };
  }

  /** Throws unless a branch of this name can be made, and pushed without meeting another. */
  async requireFree(name: string, ownCommit?: string): Promise<void> {
    // A branch that still stands where a run left it may be moved, but not under the files of a checkout.
    if (ownCommit && (await this.holds(name, ownCommit))) {
      if (!(await this.#git.line(["for-each-ref", "--format=%(worktreepath)", `refs/heads/${name}`]))) return;
      throw new Error(`The branch ${name} is checked out. Switch to another, or give a new name with --branch.`);
    }
    // In a push, a leading + would mean "by force".
    const isOdd = /^([-+]|refs\/|(HEAD|@)$)|\p{C}/u.test(name) || Buffer.byteLength(name) > MAX_NAME_BYTES;
    if (isOdd || (await this.#git.answer(["check-ref-format", `refs/heads/${name}`], { mayDecline: true })).declined)
      throw new UsageError(`${JSON.stringify(name)} is not a valid name for a branch. Use one such as fix/csv-export.`);
    const refs = await this.#git.line([
      "for-each-ref",
      "--format=%(refname)",
      "refs/heads",
      "refs/remotes",
      "refs/tags",
    ]);
    for (const ref of decodeName(refs).split("\n")) {
      const other = ref.replace(/^refs\/(heads|tags|remotes\/[^/]+)\//, "");
      const isTag = ref.startsWith("refs/tags/");
      if (other !== name && (isTag || !(other.startsWith(`${name}/`) || name.startsWith(`${other}/`)))) continue;
      const holder = `The ${isTag ? "tag" : "branch"} ${ref.replace(/^refs\/\w+\//, "")}`;
      throw new Error(`${holder} already exists, so the name ${name} is taken. Give --branch another.`);
    }
  }

  /** Makes a worktree that is not there yet start from `commit`, and not from the user's files. */
  async pin(location: WorktreeLocation, commit: string): Promise<void> {
    const { parent, child } = await findCheckouts(location, this.#env);
    const tree = await this.#git.line(["rev-parse", `${commit}^{tree}`]);
    await child.hold(async () => {
      if (stateOf(child) === "open") return;
      await writeRefs(child, location.id, { head: commit, index: tree, base: tree });
      // The work of a run that fails can still be merged.
      if (parent) await recordBranch(parent, location.id);
    });
  }

  /** The tree of `base` with these changes of a worktree. The files pass through the user's filters, as in `git add`. */
  async treeWith(base: string, path: string, files: readonly FileChange[]): Promise<string> {
    const worktree = await Checkout.around(path, this.#env);
    const removed = files.flatMap((file) => file.from ?? (file.status === "deleted" ? file.path : []));
    const written = files.flatMap((file) => (file.status === "deleted" ? [] : file.path));
    // A name that is not UTF-8 has lost bytes, so no list could name it.
    const unnamed = [...removed, ...written].find((name) => name.includes("\uFFFD"));
    if (unnamed) throw new Error(`The name ${unnamed} is not UTF-8. Rename that file in ${path}.`);
    return worktree.hold(async () => {
      const git = Git.in(path, this.#env).with({ GIT_INDEX_FILE: worktree.scratchPath() });
      const update = (flags: string[], names: string[]) =>
        git.run(["update-index", ...flags, "-z", "--stdin"], { input: nulEnded(names.map(encodeName)) });
      await git.run(["read-tree", base]);
      await update(["--force-remove"], removed);
      await update(["--add", "--replace"], written);
      return git.line(["write-tree"]);
    });
  }

  /** Commits as the user, signed if their settings say so. `notes` says how it differs from their own `git commit`. */
  async commit(tree: string, base: string, message: string): Promise<{ commit: string; notes: string[] }> {
    const notes = await this.commitNotes();
    const git = (await this.#hasIdentity()) ? this.#asUser : this.#git;
    const write = (flag: string, timeout?: number) =>
      git.line(["-c", "i18n.commitEncoding=UTF-8", "commit-tree", flag, "-p", base, tree], {
        input: encodeName(message),
        timeout,
      });
    if ((await this.#setting("commit.gpgSign", "--type=bool")) === "true")
      try {
        return { commit: await write("--gpg-sign", SIGNING_MS), notes };
      } catch (error) {
        const cause = messageOf(error).replace(/^git -c failed in .*?: /, "");
        notes.push(`The commit is not signed, because signing failed: ${cause}`);
      }
    return { commit: await write("--no-gpg-sign"), notes };
  }

  async commitNotes(): Promise<string[]> {
    const folder = await this.#asUser.line(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
    const hooks = COMMIT_HOOKS.filter((hook) => isExecutable(join(decodeName(folder), hook)));
    return [
      hooks.length > 0 && `The branch's commit is made without your git hooks (${hooks.join(", ")}).`,
      !(await this.#hasIdentity()) && `Git has no user.name and user.email here, so the commit's author is "crew".`,
    ].filter((note) => note !== false);
  }

  async holds(name: string, commit: string): Promise<boolean> {
    return (await this.#commitAt(`refs/heads/${name}`)) === commit;
  }

  /** The empty old value makes git refuse a branch that has appeared since the check. */
  async create(name: string, commit: string, ownCommit?: string): Promise<void> {
    await this.requireFree(name, ownCommit);
    const old = ownCommit && (await this.holds(name, ownCommit)) ? ownCommit : "";
    await this.#git.run(["update-ref", "-m", "crew run", `refs/heads/${name}`, commit, old]);
  }

  /** Where the user's pushes go. */
  async remote(from?: string): Promise<string | undefined> {
    const remotes = decodeName(await this.#git.line(["remote"])).split("\n");
    const keys = [`branch.${from}.pushRemote`, "remote.pushDefault", `branch.${from}.remote`];
    const chosen = await Promise.all(keys.map((key) => this.#setting(key)));
    return [...chosen, "origin", ...remotes].find((name) => name && remotes.includes(name));
  }

  async changes(base: string, commit: string) {
    return summarise(await filesChanged(this.#git, base, commit));
  }

  diff(base: string, commit: string): Promise<string> {
    return patchBetween(this.#git, base, commit);
  }

  #commitAt(ref: string): Promise<string> {
    return this.#git.line(["rev-parse", "--quiet", "--verify", `${ref}^{commit}`], { mayDecline: true });
  }

  async #setting(key: string, ...flags: string[]): Promise<string> {
    return decodeName(await this.#asUser.line(["config", ...flags, "--get", key], { mayDecline: true }));
  }

  #hasIdentity(): Promise<boolean> {
    const asked = ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].map((name) => this.#asUser.run(["var", name]));
    return Promise.all(asked).then(Boolean, () => false);
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
