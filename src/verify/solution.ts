import { posix } from "node:path";
import type { Edit } from "../worktree/combine.ts";
import { changesBetween, isSame, type TreeChange, type TreeEntry, treeEntriesOf } from "../worktree/trees.ts";
import type { CheckRunner } from "./check-runner.ts";
import { restorerOf } from "./mixed-files.ts";
import { declaredIn, localsIn, missingIn, withoutNames, wordsIn } from "./private-names.ts";
import { type Entrances, entrancesOf, isCode, isTestFile, isTestSide, testsRestored } from "./test-side.ts";
import { entryOf, textOf, treeWith } from "./tree-files.ts";

/** The changed files that hold a solution's tests or decide how they run. */
export type Suite = (TreeChange & { isOnlyTests: boolean })[];

/** One change, taken apart into its code and its tests, so that other tests can run on that code. */
export class Solution {
  readonly edit: Edit;
  readonly suite: Suite;
  readonly #runner: CheckRunner;
  readonly #entrances: Entrances;
  /** Its code, with the original tests. */
  readonly #code: { tree: string; files: Map<string, TreeEntry>; changes: TreeChange[] };

  private constructor(
    runner: CheckRunner,
    edit: Edit,
    suite: Suite,
    entrances: Entrances,
    code: { tree: string; files: Map<string, TreeEntry>; changes: TreeChange[] },
  ) {
    this.#runner = runner;
    this.edit = edit;
    this.suite = suite;
    this.#entrances = entrances;
    this.#code = code;
  }

  static async read(runner: CheckRunner, edit: Edit): Promise<Solution> {
    const { checkout } = runner;
    const { store } = checkout;
    const entrances = await entrancesOf(runner, await treeEntriesOf(store, edit.before));
    const changes = await changesBetween(store, edit.before, edit.after);
    const restored = await testsRestored(checkout, edit.before, changes, entrances);
    const originals = new Map(restored.map(({ name, after }) => [name, after]));
    const suite = changes
      .filter(({ name }) => originals.has(name))
      .map((change) => ({ ...change, isOnlyTests: isSame(originals.get(change.name), change.before) }));
    const tree = await treeWith(checkout, edit.after, restored);
    const code = {
      tree,
      files: await treeEntriesOf(store, tree),
      changes: await changesBetween(store, edit.before, tree),
    };
    return new Solution(runner, edit, suite, entrances, code);
  }

  get hasNewTests(): boolean {
    return this.suite.some(({ name, after }) => after && (isCode(name) || isTestFile(name)));
  }

  /** The tree of its code with `suite` in place of its own tests. */
  async with(suite: Suite): Promise<string> {
    const { checkout } = this.#runner;
    const changes: TreeChange[] = [];
    for (const { name, before, after, isOnlyTests } of suite) {
      const own = this.#code.files.get(name);
      const withTestsOf = restorerOf(name, this.#entrances.scripts);
      if (isOnlyTests && (isTestSide(name, this.#entrances) || isSame(own, before))) {
        if (own || after) changes.push({ name, before: own, after });
      } else if (withTestsOf && own && after) {
        const text = withTestsOf(await textOf(checkout, after), await textOf(checkout, own));
        changes.push({ name, before: own, after: await entryOf(checkout, text, own.mode) });
      }
    }
    return treeWith(checkout, this.#code.tree, changes);
  }

  /**
   * Its suite without the tests that use names which it made up, and which `rival` lacks. A name that the `task` gives
   * is everyone's. `output` is what the tests printed on the rival's code.
   */
  async suiteFor(rival: Solution, task: string, output: string): Promise<Suite> {
    const { checkout } = this.#runner;
    const [given, missing] = [wordsIn(task), missingIn(output)];
    const [old, own, theirs] = [await this.#names("before"), await this.#names("after"), await rival.#names("after")];
    const madeUp = [...own].filter((name) => !old.has(name) && !given.has(name));
    const modules = this.#code.changes
      .filter(({ name, before }) => !before && !rival.#code.files.has(name))
      .map(({ name }) => posix.parse(name))
      .filter(({ base }) => !task.includes(base))
      .map(({ dir, name }) => (/^(index|__init__|mod)$/.test(name) ? posix.basename(dir) : name));
    const suite: Suite = [];
    for (const file of this.suite) {
      const text = isCode(file.name) ? await textOf(checkout, file.after) : "";
      const locals = file.isOnlyTests ? localsIn(text) : new Set();
      // The rival may have a name and keep it to itself.
      const names = madeUp.filter((name) => missing.has(name) || !(theirs.has(name) || locals.has(name)));
      const rest = withoutNames(text, { names: new Set(names), modules: new Set(modules) });
      suite.push(rest === text ? file : { ...file, after: await entryOf(checkout, rest, file.after?.mode) });
    }
    return suite;
  }

  async #names(side: "before" | "after"): Promise<Set<string>> {
    const texts = [];
    for (const change of this.#code.changes)
      if (isCode(change.name)) texts.push(await textOf(this.#runner.checkout, change[side]));
    return declaredIn(texts.join("\n"));
  }
}
