import { expect, test } from "vitest";
import { crossTest } from "../../src/verify/cross-tests.ts";
import { projectWith } from "./project.ts";

/** The outcome of the first solution's tests on the second one's code. */
async function outcomeOf(command, start, solutions, task) {
  const { user, runnerOf } = projectWith({ ".gitignore": "__pycache__\n", ...start });
  const runner = await runnerOf([command]);
  const before = await runner.currentTree();
  const edits = [];
  for (const files of solutions) {
    user.write(files);
    edits.push({ before, after: await runner.currentTree() });
    user.git("checkout", ".");
    user.git("clean", "-fdq");
  }
  return (await crossTest(runner, edits, task))[0].outcome;
}

const PYTHON_TESTS = `import unittest
from size import size, _flip
from signs import is_negative

class Size(unittest.TestCase):
    def test_helpers(self):
        self.assertTrue(is_negative(_flip(1)))

    def test_negative(self):
        self.assertEqual(size(-2), 2)
`;
const PYTHON_AUTHOR = {
  "size.py": "def _flip(n):\n    return -n\n\ndef size(n):\n    return abs(n)\n",
  "signs.py": "def is_negative(n):\n    return n < 0\n",
  "test_size.py": PYTHON_TESTS,
};

test.each([
  ["max(n, -n)", "passed"],
  ["n + 0", "failed"],
])("without its private function and module, a Python test judges %s as %s", async (body, outcome) => {
  const sized = (body) => ({ "size.py": `def size(n):\n    return ${body}\n` });
  expect(await outcomeOf("python3 -m unittest", sized("n"), [PYTHON_AUTHOR, sized(body)], "Fix it.")).toBe(outcome);
});

test.each([
  ["Export twice.", "failed"],
  ["Double it.", "private"],
])("a name that the rival does not export, after the task '%s', is %s", async (task, outcome) => {
  const code = "function twice(n) {\n  return 2 * n;\n}\n";
  const tests = 'import { twice } from "./a.mjs";\nif (twice(2) !== 4) process.exit(1);\n';
  const solutions = [{ "a.mjs": `export ${code}`, "test.mjs": tests }, { "a.mjs": code }];
  expect(await outcomeOf("node test.mjs", { "a.mjs": "", "test.mjs": "" }, solutions, task)).toBe(outcome);
});
