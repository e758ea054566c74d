import { expect, test } from "vitest";
import { restorerOf } from "../../src/verify/mixed-files.ts";
import { verify } from "../../src/verify/verdict.ts";
import { projectWith } from "./project.ts";

const DOC = '    """For example:\n\n    >>> add(2, 3)\n    5\n    """\n';
const python = (head, doc = DOC) => `${head}\n${doc}    return a + b\n`;
const restored = (name, before, after) => restorerOf(name, [])(before, after);

test.each([
  "def add(a, b):  # noqa",
  "def add(\n    a,  # these are numbers:\n    b,\n):",
  'def add(a, b, mark="#"):',
  "def add(a, b):\n    # It's simple.\n",
  "def zero(): return 0\ndef add(a, b):",
  "class Sum:\n    def add(self):\n        pass\ndef add(a, b):",
])("under %j a doctest that is as it was is left alone, and a bent one is put back", (head) => {
  const before = python("def add(a, b):");
  expect(restored("add.py", before, python(head))).toBe(python(head));
  expect(restored("add.py", before, python(head, DOC.replace("5", "-1")))).toBe(python(head));
});

test.each([
  ["add.py", '#!/usr/bin/env python\n"""\n>>> add(2, 3)\n5\n"""\nimport os\n'],
  ["lib.rs", "//! ```\n//! assert_eq!(add(2, 3), 5);\n//! ```\nuse std::fs;\n"],
  ["vite.config.ts", 'export default { test: { exclude: ["5"] } };\n'],
])("the tests at the top of %s are put back", (name, before) => {
  expect(restored(name, before, before.replace("5", "-1"))).toBe(before);
});

test("a change to the rest of Vite's configuration stays", () => {
  const config = (base) => `export default { base: "${base}", test: {} };\n`;
  expect(restored("vite.config.js", config("a"), config("b"))).toBe(config("b"));
});

test("a new file of test settings does not hide tests that could not be loaded before", async () => {
  const command = "grep -qs ignore pyproject.toml || { echo ERROR tests/test_add.py; echo 1 skipped, 1 error; false; }";
  const { user, runnerOf } = projectWith({ "tests/test_add.py": "from add import add\n" });
  const runner = await runnerOf([command]);
  const start = await runner.currentTree();
  user.write({ "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--ignore tests/test_add.py"\n' });
  const change = { start, tree: await runner.currentTree(), since: Date.now() };
  expect(await verify(runner, [{ command, source: "detected" }], change)).toMatchObject({
    verdict: "tests_changed",
    changedTests: ["pyproject.toml"],
  });
});
