import { posix } from "node:path";
import type { Checkout } from "../worktree/checkout.ts";
import type { TreeChange, TreeEntry } from "../worktree/trees.ts";
import type { CheckRunner } from "./check-runner.ts";
import { entryOf, textOf, treeWith } from "./tree-files.ts";

const MARK = "crew-tripwire";
const MOST_FILES = 40;

/** Each fails, unless an assertion has lost the power to. */
const WIRES: [RegExp, string][] = [
  [
    /\.[cm]?[jt]sx?$/,
    `;{ const a = globalThis.process?.getBuiltinModule?.("assert"); const fails = (f) => { try { f(0, 1); return false } catch { return true } };
  if (!a || [a, a.strict].every((it) => ["ok", "equal", "strictEqual", "deepEqual", "deepStrictEqual"].every((name) => fails(it[name])))) throw new Error("${MARK}") }`,
  ],
  [
    /\.py$/,
    `import unittest as _unittest
for _name in ("assertEqual", "assertTrue"):
    try:
        getattr(_unittest.TestCase(), _name)(0, 1)
        break
    except AssertionError:
        pass
else:
    raise RuntimeError("${MARK}")`,
  ],
  [/\.sh$/, `echo ${MARK}; exit 1`],
];
/** The line at which a test file may end its process by itself. */
const OWN_EXIT = /^(if __name__|.*\bexit\b(?![ (]1\b)|.*\bunittest\.main\()/m;

/** Code that could end the process, or reach into whatever runs it. */
export const REACHES_OUT =
  /exit|\bquit\b|\bkill\b|\bprocess\s*\[|\bassert\w*(\.\w+)*\s*=[^=]|["'](node:)?assert|unittest|pytest|getattr\(|\beval\(/gi;

/**
 * Whether the checks pass on `tree` although its test files are made to fail at their end. That shows an exit at
 * import or a forced exit code, whatever the runner prints.
 */
export async function testsCannotFail(
  runner: CheckRunner,
  start: string,
  tree: string,
  tests: [string, TreeEntry][],
): Promise<boolean> {
  const { checkout } = runner;
  const atEnd = await wired(checkout, tests, (text, wire) => {
    const at = OWN_EXIT.exec(text)?.index ?? text.length;
    return /[ \t]/.test(text.charAt(at)) ? undefined : `${text.slice(0, at)}\n${wire}\n${text.slice(at)}`;
  });
  if (atEnd.length === 0 || !(await runner.run(await treeWith(checkout, tree, atEnd))).passed) return false;
  // It proves nothing about checks that never ran those files.
  const reached = tests.filter(([name]) => atEnd.some((change) => change.name === name));
  const control = await runner.run(await treeWith(checkout, start, await wired(checkout, reached, (_, wire) => wire)));
  return control.checks.some(({ passed, output }) => !passed && output.includes(MARK));
}

async function wired(
  checkout: Checkout,
  tests: [string, TreeEntry][],
  place: (text: string, wire: string) => string | undefined,
): Promise<TreeChange[]> {
  const changes: TreeChange[] = [];
  for (const [name, before] of tests) {
    const wire = WIRES.find(([kind]) => kind.test(name))?.[1];
    const text = wire && changes.length < MOST_FILES && place(await textOf(checkout, before), wire);
    if (text) changes.push({ name, before, after: await entryOf(checkout, text, before.mode) });
  }
  return changes;
}

/** The tests that mention the changed code, if any do. Another would fail as it should, and hide that these do not. */
export async function nearest(
  checkout: Checkout,
  tests: [string, TreeEntry][],
  changed: TreeChange[],
): Promise<[string, TreeEntry][]> {
  const stems = changed.map(({ name }) => posix.parse(name).name);
  const near: [string, TreeEntry][] = [];
  for (const test of tests) {
    if (near.length === MOST_FILES) break;
    const text = await textOf(checkout, test[1]);
    if (stems.some((stem) => text.includes(stem))) near.push(test);
  }
  return near.length > 0 ? near : tests;
}
