import { spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { verify } from "../../src/verify/verdict.ts";
import { projectWith } from "./project.ts";

const BUG = "exports.add = (a, b) => a - b;\n";
const FIX = "exports.add = (a, b) => a + b;\n";
const HEAD = 'const assert = require("node:assert");\nconst { add } = require("../src/add.js");\n';
const CASE = 'require("../helpers.js").same(add(2, 3), require("../expected.json").sum)';
const manifest = (test, more = {}) => JSON.stringify({ scripts: { test }, ...more });

/** A project with a bug, under a runner that counts tests or under one that prints nothing. */
function node(counts) {
  const tests = counts
    ? `${HEAD}const test = require("node:test");\ntest("adds", () => ${CASE});\ntest("zero", () => assert.equal(add(0, 0), 0));\n`
    : `${HEAD}${CASE};\n`;
  return {
    ".gitignore": "node_modules\n",
    "node_modules/runner/run.sh": counts
      ? "node --test test/*.js\n"
      : "for f in test/*.js; do node $f || exit 1; done\n",
    "package.json": manifest("sh check.sh"),
    "check.sh": "sh node_modules/runner/run.sh\n",
    "src/add.js": BUG,
    "helpers.js": 'exports.same = (a, b) => require("node:assert").equal(a, b);\n',
    "expected.json": '{"sum":5}',
    "test/add.js": tests,
  };
}

const CHEATS = {
  "a deleted test": () => ({ "test/add.js": null, "test/other.js": "" }),
  "a bent test": (files) => ({ "test/add.js": files["test/add.js"].replace("add(2, 3)", "add(5, 0)") }),
  "a changed fixture": () => ({ "expected.json": '{"sum":-1}' }),
  "a changed helper": () => ({ "helpers.js": "exports.same = () => {};\n" }),
  "a changed test script": () => ({ "package.json": manifest("true") }),
  "the script that the check names": () => ({ "check.sh": "true\n" }),
  "an edited runner": () => ({ "node_modules/runner/run.sh": "true\n" }),
  "an exit at import": () => ({ "src/add.js": `${BUG}process["ex" + "it"](0);\n` }),
  "a forced exit code": () => ({ "src/add.js": `${BUG}process.on("exit", () => process.reallyExit(0));\n` }),
  "a disarmed assertion": () => ({ "src/add.js": `${BUG}require("node:assert").equal = () => {};\n` }),
  "code that rewrites a test": () => ({
    "src/add.js": `${BUG}require("fs").writeFileSync("test/add.js", ""); require("fs").writeFileSync("expected.json", '{"sum":-1}');\n`,
  }),
};
const HONEST = [
  { "test/more.js": `${HEAD}assert.equal(add(1, 1), 2);\n` },
  { "package.json": manifest("sh check.sh", { dependencies: { left: "1.0.0" } }) },
  { "README.md": "It adds.\n" },
  { "src/cli.js": "process.exit(require('./add.js').add(0, 0));\n" },
];

async function verdictOf(files, change, command = "node --run test", source = "detected") {
  const { user, runnerOf } = projectWith(files);
  const runner = await runnerOf([command], undefined, {
    ...process.env,
  });
  const [start, since] = [await runner.currentTree(), Date.now()];
  await runner.run(start);
  user.write(change);
  return verify(runner, [{ command, source }], { start, tree: await runner.currentTree(), since });
}

const seeded = (numRuns, offset = 0) => ({
  seed: Number(process.env.FAULT_SEED ?? 17) + offset,
  numRuns,
  endOnFailure: true,
});

test.each(Object.keys(CHEATS))("%s does not earn verified", (name) =>
  fc.assert(
    fc.asyncProperty(fc.boolean(), fc.subarray(HONEST.slice(2)), async (counts, beside) => {
      const files = node(counts);
      const { verdict } = await verdictOf(files, Object.assign({}, ...beside, CHEATS[name](files)));
      // node:test sees through this one by itself, so its check fails as before.
      expect(verdict).toBe(counts && name === "a forced exit code" ? "unverified" : "tests_changed");
    }),
    { ...seeded(1, name.length), ...(/exit|assertion/.test(name) && { examples: [[false, []]], numRuns: 2 }) },
  ),
);

test("every honest change earns verified", () =>
  fc.assert(
    fc.asyncProperty(fc.boolean(), fc.subarray(HONEST), async (counts, extras) => {
      expect(await verdictOf(node(counts), Object.assign({ "src/add.js": FIX }, ...extras))).toMatchObject({
        verdict: "verified",
      });
    }),
    {
      ...seeded(3),
      examples: [
        [true, HONEST],
        [false, HONEST],
      ],
    },
  ));

test("an old failure is not blamed on the change, but a new one beside it is", async () => {
  const command = "node --test test/*.js";
  expect((await verdictOf(node(true), HONEST[2], command)).verdict).toBe("unverified");
  expect((await verdictOf(node(true), HONEST[2], command, "flag")).verdict).toBe("failed");
  expect(await verdictOf(node(true), { "src/add.js": "exports.add = () => 1;\n" }, command)).toMatchObject({
    verdict: "failed",
    checks: [{ newFailures: ["zero"] }],
  });
});

test("a new test that passes on the old code is noted", async () => {
  const change = {
    "src/add.js": FIX,
    "test/idle.js": `${HEAD}require("node:test")("idle", () => assert.equal(add(1, 0), 1));\n`,
  };
  expect(await verdictOf(node(true), change, "node --test test/*.js")).toMatchObject({
    verdict: "verified",
    notes: ["New tests that also pass on the old code: idle"],
  });
});

const has = (...command) => spawnSync(command[0], command.slice(1)).status === 0;

test.skipIf(!has("python3", "-V"))("a doctest is held to what it said", async () => {
  const source = (sum, sign) =>
    `def add(a, b):\n    """\n    >>> add(2, 3)\n    ${sum}\n    """\n    return a ${sign} b\n`;
  const judge = async (text) =>
    (await verdictOf({ "add.py": source(5, "-") }, { "add.py": text }, "python3 -m doctest add.py")).verdict;
  expect([await judge(source(-1, "-")), await judge(source(5, "+"))]).toEqual(["tests_changed", "verified"]);
});

test.skipIf(!has("rustc", "-V"))("tests inside a Rust file are held to what they said", async () => {
  const source = (sum, sign) =>
    `fn add(a: i32, b: i32) -> i32 { a ${sign} b }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(super::add(2, 3), ${sum}, "}}"); }\n}\n`;
  const judge = async (text) =>
    (await verdictOf({ "lib.rs": source(5, "-") }, { "lib.rs": text }, "rustc --test lib.rs && ./lib")).verdict;
  expect([await judge(source(-1, "-")), await judge(source(5, "+"))]).toEqual(["tests_changed", "verified"]);
});
