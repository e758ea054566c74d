import { existsSync, readdirSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { endProcesses } from "../shell/processes.ts";
import type { Environment } from "../system/environment.ts";
import type { Git } from "../system/git.ts";
import { filesChanged, patchBetween, summarise, type WorktreeChanges } from "./changes.ts";
import type { Checkout } from "./checkout.ts";
import type { Edit } from "./combine.ts";
import { markedFiles } from "./conflicts.ts";
import { headOf, isReady, leftCommitsBehind, makeFolder, removeFolder, stateOf } from "./folder.ts";
import { forgetBranch } from "./held.ts";
import type { IgnoredFiles } from "./ignored-files.ts";
import { finishPending, pendingIn } from "./journal.ts";
import { type KeptFiles, keepIgnoredFiles, keptFolderOf, notePrepared } from "./kept-files.ts";
import { leftOutOf } from "./large-files.ts";
import { type Checkouts, findCheckouts, ifMoved, isStranded, type WorktreeLocation } from "./location.ts";
import { applyEdit, conflictIn, type MergeControl, type MergeResult, mergeWork, rebaseWork } from "./merge.ts";
import { decodeName, statOf } from "./names.ts";
import { pinParent } from "./pin.ts";
import { dropRefs, type Refs, readRefs } from "./refs.ts";
import { takeSnapshot } from "./snapshot.ts";
import { treeEntriesOf } from "./trees.ts";
import { type Work, workIn } from "./work.ts";

export type { WorktreeChanges } from "./changes.ts";
export { listFiles, repositoryRoot } from "./checkout.ts";
export type { Environment, IgnoredFiles, MergeResult, WorktreeLocation };

/** A child's own checkout. All of its state is in git and on disk, so any process can take it up. */
export class Worktree {
  readonly #location: WorktreeLocation;
  readonly #env: Environment;
  #located?: Checkouts;

  constructor({ id, repo, path, spares }: WorktreeLocation, env: Environment) {
    if (!/^(?!.*\.lock$)(?=.{1,200}$)[\w-]+(\.[\w-]+)*$/.test(id))
      throw new Error(`${JSON.stringify(id)} cannot name a worktree. Use letters, digits, "_" and "-".`);
    this.#location = { id, repo: resolve(repo), path: resolve(path), spares };
    this.#env = env;
  }

  /** Records what the parent sees now. Once the folder is made, its starting point stays. */
  pin(): Promise<void> {
    return this.#holding(async (child) => {
      if (stateOf(child) === "absent") await pinParent(this.#parent(), this.#location.id);
    });
  }

  open(ignoredFiles: IgnoredFiles): Promise<{ fresh: boolean }> {
    return this.#holding(async (child) => {
      if (this.#isOpen(child)) return { fresh: false };
      const { head, index, base } = await readRefs(child, this.#location.id);
      await this.#refuseToLoseCommits(child, head);
      const pin = head && index && base ? { head, index, base } : await pinParent(this.#parent(), this.#location.id);
      await makeFolder(this.#parent(), child, pin, ignoredFiles, this.#location.spares);
      return { fresh: true };
    });
  }

  /** The parent's untracked files that an open worktree lacks, because they are too large to copy. */
  leftOut(): string[] {
    const parent = this.#located?.parent;
    return (parent ? leftOutOf(parent) : []).filter((name) => !statOf(this.#location.path, name)).map(decodeName);
  }

  exists(): boolean {
    return isReady(this.#location.path);
  }

  /** Makes way for a new folder after a deletion that was not ours. Returns where to find what was left of the work. */
  clearLost(): Promise<{ folder?: string; commit?: string }> {
    return this.#holding(async (child) => {
      const { id, path } = this.#location;
      if (this.exists()) return {};
      await endProcesses(path);
      const head = existsSync(child.gitDir) ? await headOf(child) : undefined;
      const hasFiles = existsSync(path) && readdirSync(path).length > 0;
      const folder = hasFiles ? join(keptFolderOf(path), `remains-${Date.now()}`) : undefined;
      if (folder) await mkdir(keptFolderOf(path), { recursive: true, mode: 0o700 }).then(() => rename(path, folder));
      await removeFolder(child);
      return { folder, commit: head === (await readRefs(child, id)).head ? undefined : head };
    });
  }

  /** The ignored files that are there now were not made by the child. */
  notePrepared(): Promise<void> {
    return this.#holding(notePrepared);
  }

  /** Copies out the ignored files that the child made, which would go with the folder. */
  async keepIgnoredFiles(): Promise<KeptFiles | undefined> {
    if (!this.exists()) return undefined;
    return this.#holding(async (child) => {
      if (!this.#isOpen(child)) return undefined;
      return keepIgnoredFiles(child, async () => {
        const { base } = await readRefs(child, this.#location.id);
        return base ? treeEntriesOf(child.store, base) : new Map();
      });
    });
  }

  async changes(): Promise<WorktreeChanges> {
    return summarise(await this.#reading([], async ({ files }) => files));
  }

  diff(): Promise<string> {
    return this.#reading("", ({ base, snapshot }) => patchBetween(snapshot.git, base, snapshot.tree));
  }

  /** What a merge would start from: the work, and the parent's tree. `git` reads both. Nothing once the folder is gone. */
  async trees(): Promise<{ git: Git; edit: Edit; onto: string; isMarked: boolean } | undefined> {
    if (!existsSync(this.#location.path)) return undefined;
    return this.#holding(async (child) => {
      if (!this.#isOpen(child)) return undefined;
      await this.#finishOwnMerge();
      const { work, marked } = await this.#workAndMarkers(child);
      const { tree: onto } = await this.#holdingParent(() => takeSnapshot(this.#parent(), { base: work.base }));
      const edit = { before: work.base, after: work.snapshot.tree };
      return { git: child.store, edit, onto, isMarked: marked.length > 0 };
    });
  }

  /** The work as two trees, and the repositories inside it, which are in neither. A folder need not have been made. */
  work(): Promise<Edit & { nested: string[] }> {
    return this.#holding(async (child) => {
      const { id } = this.#location;
      if (!this.#isOpen(child)) {
        const base = (await readRefs(child, id)).base ?? (await pinParent(this.#parent(), id)).base;
        return { before: base, after: base, nested: [] };
      }
      await this.#finishOwnMerge();
      const { base, snapshot, files } = await this.#work(child, await readRefs(child, id));
      const nested = files.flatMap(({ path }) => (path.endsWith("/") ? path : []));
      return { before: base, after: snapshot.tree, nested };
    });
  }

  /** Makes an edit from elsewhere to the files, all or nothing. Making it again changes nothing. */
  async apply(edit: Edit): Promise<void> {
    if (edit.before === edit.after) return;
    await this.#holding(async (child) => {
      const { id } = this.#location;
      await applyEdit(id, child, await this.#work(child, await readRefs(child, id)), edit);
    });
  }

  /** Where `mayRemove` then agrees, a worktree with nothing left to merge goes. */
  async merge(mayRemove = () => false, here = false, control?: MergeControl): Promise<MergeResult> {
    if (!existsSync(this.#location.path)) return { outcome: "nothing" };
    return this.#holding(async (child) => {
      if (!this.#isOpen(child)) return { outcome: "nothing" };
      const { id } = this.#location;
      const parent = this.#parent();
      const interrupted = await this.#finishOwnMerge();
      const { work, marked } = await this.#workAndMarkers(child);
      if (marked.length > 0) return conflictIn(marked);
      const result = await this.#holdingParent(() => mergeWork({ id, parent, child }, work, here, control));
      if (result.outcome === "conflict" || result.outcome === "held") return result;
      if (mayRemove()) {
        const refs = await readRefs(child, id);
        if (!(await leftCommitsBehind(child, refs.head))) await this.#erase(child, refs);
      }
      if (!interrupted) return result;
      return {
        outcome: "merged",
        changes: summarise(await filesChanged(child.store, interrupted, work.snapshot.tree)),
      };
    });
  }

  rebase(onto?: string): Promise<{ conflicts: string[] }> {
    return this.#holding(async (child) => {
      const { id } = this.#location;
      const parent = this.#parent();
      if (!this.#isOpen(child)) {
        if ((await readRefs(child, id)).base && stateOf(child) === "absent") await pinParent(parent, id);
        return { conflicts: [] };
      }
      await this.#finishOwnMerge();
      const { work, marked } = await this.#workAndMarkers(child);
      // A second round would nest the markers, and forget the versions that they stand for.
      if (marked.length > 0) return { conflicts: marked.map(decodeName).sort() };
      return { conflicts: await this.#holdingParent(() => rebaseWork({ id, parent, child }, work, onto)) };
    });
  }

  /** Whether a rebase has left conflicts that nobody has resolved. */
  hasMarkers(): Promise<boolean> {
    return this.#holding(async (child) => {
      if (!this.#isOpen(child) || !(await readRefs(child, this.#location.id)).parent) return false;
      return (await this.#workAndMarkers(child)).marked.length > 0;
    });
  }

  isUnchanged(): Promise<boolean> {
    return this.#holding(async (child) => this.#isUnchanged(child, await readRefs(child, this.#location.id)));
  }

  async #isUnchanged(child: Checkout, refs: Refs): Promise<boolean> {
    if (this.#isOpen(child))
      return (await this.#work(child, refs)).files.length === 0 && !(await leftCommitsBehind(child, refs.head));
    await this.#refuseToLoseCommits(child, refs.head);
    return true;
  }

  /** Whether nothing is left. A folder that cannot be read is kept. */
  async removeIfUnchanged(): Promise<boolean> {
    const removal = this.#remove((child, refs) => this.#isUnchanged(child, refs));
    return removal.catch(() => !existsSync(this.#location.path) && !this.#located);
  }

  async discard(): Promise<void> {
    if (!existsSync(this.#location.path) && !existsSync(this.#location.repo)) return;
    if (isStranded(this.#location)) return rm(this.#location.path, { recursive: true, force: true, maxRetries: 3 });
    await this.#remove(async (child, refs) => {
      if (stateOf(child) === "unknown" && !refs.base) throw this.#unknownFolder();
      return true;
    });
  }

  #remove(mayGo: (child: Checkout, refs: Refs) => Promise<boolean>): Promise<boolean> {
    return this.#holding(async (child) => {
      await this.#finishOwnMerge();
      const refs = await readRefs(child, this.#location.id);
      if (!(await mayGo(child, refs))) return false;
      await this.#erase(child, refs);
      return true;
    });
  }

  async #erase(child: Checkout, refs: Refs): Promise<void> {
    // What still runs there could bring the folder back.
    await endProcesses(this.#location.path);
    await removeFolder(child, this.#location.spares);
    await dropRefs(child, this.#location.id, refs);
    forgetBranch(child, this.#location.id);
  }

  async #reading<T>(empty: T, read: (work: Work) => Promise<T>): Promise<T> {
    if (!existsSync(this.#location.path)) return empty;
    return this.#holding(async (child) =>
      this.#isOpen(child) ? read(await this.#work(child, await readRefs(child, this.#location.id))) : empty,
    );
  }

  #work(child: Checkout, { base }: Refs): Promise<Work> {
    if (base) return workIn(child, base);
    throw new Error(`The worktree ${child.root} cannot be read: the record of its starting point was deleted.`);
  }

  async #workAndMarkers(child: Checkout): Promise<{ work: Work; marked: string[] }> {
    const { id } = this.#location;
    const refs = await readRefs(child, id);
    const work = await this.#work(child, refs);
    return { work, marked: refs.parent ? await markedFiles(child.store, id, work.base, work.snapshot.tree) : [] };
  }

  /** Returns the base from which an interrupted merge of this worktree set out, if there was one. */
  async #finishOwnMerge(): Promise<string | undefined> {
    const parent = this.#located?.parent;
    if (!parent || pendingIn(parent)?.id !== this.#location.id) return undefined;
    const { base } = await readRefs(parent, this.#location.id);
    const isConcluded = base === pendingIn(parent)?.next;
    await this.#holdingParent(async () => {});
    return isConcluded ? undefined : base;
  }

  #isOpen(child: Checkout): boolean {
    const state = stateOf(child);
    if (state === "unknown") throw this.#unknownFolder();
    // A write made the folder again. Every file that it lacks would read as deleted by the child.
    if (state === "open" && !this.exists())
      throw new Error(`The worktree ${child.root} was deleted, and holds only what was written to it since.`);
    return state === "open";
  }

  #unknownFolder(): Error {
    return new Error(
      `${this.#location.path} has files, but is not a worktree of ${this.#location.repo}. It was left as it is, so you can copy the work from there. ${ifMoved(this.#location)}`,
    );
  }

  async #refuseToLoseCommits(child: Checkout, pinned?: string): Promise<void> {
    if (stateOf(child) !== "vanished") return;
    const head = await headOf(child);
    if (head !== pinned)
      throw new Error(
        `The worktree ${child.root} was deleted. Its commits, up to ${head}, stay until it is discarded.`,
      );
  }

  async #holding<T>(work: (child: Checkout) => Promise<T>): Promise<T> {
    this.#located ??= await findCheckouts(this.#location, this.#env);
    const { child } = this.#located;
    return child.hold(async () => {
      if (stateOf(child) === "open") await finishPending(child);
      return work(child);
    });
  }

  #holdingParent<T>(work: () => Promise<T>): Promise<T> {
    const parent = this.#parent();
    return parent.hold(() => finishPending(parent).then(work));
  }

  #parent(): Checkout {
    const parent = this.#located?.parent;
    if (parent && existsSync(join(parent.root, ".git"))) return parent;
    throw new Error(
      `The checkout ${this.#location.repo} is gone. The work in ${this.#location.path} was left as it is. ${ifMoved(this.#location)}`,
    );
  }
}
