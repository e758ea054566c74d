import * as fs from "node:fs";
import { setImmediate } from "node:timers/promises";
import { nulEnded } from "../system/git.ts";
import type { Checkout } from "./checkout.ts";
import { keepExactBytes } from "./exact-bytes.ts";
import { foldersAbove, onDisk, statOf } from "./names.ts";
import type { Snapshot } from "./snapshot.ts";
import { EXECUTABLE, type TreeChange } from "./trees.ts";

const STEPS_PER_TURN = 32;

/**
 * Carries out steps on a checkout's files. Git only prepares them aside: it may outlive a killed process, and must not
 * then be writing to the user's files.
 */
export class Rewrite<Target extends Pick<Checkout, "root" | "git" | "scratchPath"> = Checkout> {
  readonly #checkout: Target;
  readonly #root: string;
  readonly #steps: TreeChange[];
  readonly #prepared: string;
  readonly #seen = new Map<string, fs.Stats | undefined>();

  constructor(checkout: Target, steps: TreeChange[]) {
    this.#checkout = checkout;
    this.#root = checkout.root;
    this.#steps = steps;
    this.#prepared = checkout.scratchPath();
    for (const { name, before } of steps) if (before) this.#seen.set(name, statOf(this.#root, name));
  }

  /** The folder in which the new files wait. */
  get prepared(): string {
    return this.#prepared;
  }

  /** The names where something is in the way that the snapshot does not hold: an ignored file, or a later edit. */
  async obstacles(snapshot: Snapshot): Promise<string[]> {
    const edited = new Set(await snapshot.git.records(["ls-files", "-z", "--modified"]));
    return this.inTheWay(edited, snapshot.nested);
  }

  /** The same, for a caller that knows which files were edited, and which folders are other repositories. */
  inTheWay(edited = new Set<string>(), nested: string[] = []): string[] {
    const deleted = this.#steps.filter((step) => !step.after).map((step) => step.name);
    const names = new Set(deleted);
    const inodes = new Set(deleted.map((name) => this.#seen.get(name)?.ino));
    const willBeFree = (name: string): boolean => {
      const stats = statOf(this.#root, name);
      // Where case is ignored, a file renamed by case alone stands in its own way.
      if (!stats?.isDirectory()) return !stats || names.has(name) || (stats.nlink === 1 && inodes.has(stats.ino));
      return this.#namesIn(name).every(willBeFree);
    };
    const canHold = (folder: string) =>
      statOf(this.#root, folder)?.isDirectory() ? !nested.includes(folder) : willBeFree(folder);
    const isClear = ({ name, before, after }: TreeChange) => {
      if (edited.has(name)) return false;
      if (this.#seen.get(name)) return true;
      // A file outside a sparse checkout can be written, but only the index could record its deletion.
      return !(before && !after) && willBeFree(name) && foldersAbove(name).every(canHold);
    };
    return this.#steps.filter((step) => !isClear(step)).map((step) => step.name);
  }

  /**
   * Makes the new files from `tree`, keeping the bytes that git's conversions would change. `source` is where they were
   * written. Returns the names whose unrecorded content `perform` would destroy.
   */
  async prepare(this: Rewrite, tree: string, source?: Checkout): Promise<string[]> {
    await this.checkOut(tree);
    return keepExactBytes(this.#checkout, this.#steps, this.#prepared, source);
  }

  /** Enough by itself where git converts nothing. */
  async checkOut(tree: string): Promise<void> {
    const names = this.#steps.filter((step) => step.after).map((step) => step.name);
    if (names.length === 0) return;
    const git = this.#checkout.git.with({ GIT_INDEX_FILE: this.#checkout.scratchPath() });
    await git.run(["read-tree", tree]);
    await git.run(["checkout-index", `--prefix=${this.#prepared}/`, "-z", "--stdin"], { input: nulEnded(names) });
  }

  /**
   * Takes every step or none. A step does not yield between its check and its write. If an edit has slipped in before
   * the check, its name is returned. `report` hears how many steps stand.
   */
  async perform(report: (count: number) => void): Promise<string | undefined> {
    const undo: (() => void)[] = [];
    let isComplete = false;
    try {
      for (const step of this.#steps) {
        if (!this.#take(step, undo)) return step.name;
        report(undo.length);
        if (undo.length % STEPS_PER_TURN === 0) await setImmediate();
      }
      isComplete = true;
      return undefined;
    } finally {
      if (!isComplete) {
        report(0);
        for (const back of undo.reverse()) {
          back();
          await setImmediate();
        }
      }
    }
  }

  #take({ name, before, after }: TreeChange, undo: (() => void)[]): boolean {
    const [path, prepared] = [onDisk(this.#root, name), onDisk(this.#prepared, name)];
    const seen = this.#seen.get(name);
    const backup = seen && Buffer.from(this.#checkout.scratchPath());
    if (backup) duplicate(path, backup);
    if (seen?.isFile() && after && fs.lstatSync(prepared).isFile()) {
      const runnable = after.mode === EXECUTABLE ? (seen.mode & 0o444) >> 2 : 0;
      fs.chmodSync(prepared, before?.mode === after.mode ? seen.mode : (seen.mode & ~0o111) | runnable);
    }
    if (!seen && statOf(this.#root, name)?.isDirectory()) this.#removeEmpty(name);
    if (fingerprint(statOf(this.#root, name)) !== fingerprint(seen)) return false;
    if (after) this.#put(prepared, name);
    else this.#delete(name);
    const left = fingerprint(statOf(this.#root, name));
    undo.push(() => {
      if (fingerprint(statOf(this.#root, name)) !== left) return;
      if (backup) this.#put(backup, name);
      else this.#delete(name);
    });
    return true;
  }

  #put(source: Buffer, name: string): void {
    const folder = foldersAbove(name).at(-1) ?? ".";
    fs.mkdirSync(onDisk(this.#root, folder), { recursive: true });
    try {
      fs.renameSync(source, onDisk(this.#root, name));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
      const draft = draftFor(this.#root, name);
      try {
        duplicate(source, draft);
        fs.renameSync(draft, onDisk(this.#root, name));
      } finally {
        fs.rmSync(draft, { force: true });
      }
    }
  }

  #delete(name: string): void {
    fs.unlinkSync(onDisk(this.#root, name));
    try {
      for (const folder of foldersAbove(name).reverse()) fs.rmdirSync(onDisk(this.#root, folder));
    } catch {
      // The first folder that still holds something stays.
    }
  }

  #removeEmpty(folder: string): void {
    for (const name of this.#namesIn(folder)) this.#removeEmpty(name);
    fs.rmdirSync(onDisk(this.#root, folder));
  }

  #namesIn(folder: string): string[] {
    return fs.readdirSync(onDisk(this.#root, folder), "latin1").map((entry) => `${folder}/${entry}`);
  }
}

/** Where a file waits for its rename when the git folder is on another disk. */
export function draftFor(root: string, name: string): Buffer {
  return onDisk(root, `${foldersAbove(name).at(-1) ?? "."}/.crew-merge-draft`);
}

const fingerprint = (stats?: fs.Stats) => stats && [stats.ino, stats.size, stats.mode, stats.mtimeMs].join();

function duplicate(source: Buffer, target: Buffer): void {
  const stats = fs.lstatSync(source, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source, "buffer"), target);
  else if (stats?.isFile()) fs.copyFileSync(source, target);
}
