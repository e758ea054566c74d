import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { findChecks } from "../../src/verify/find-checks.ts";
import { ignoredEdits } from "../../src/verify/ignored-edits.ts";
import { folderWith } from "../support/folder.ts";
import { projectWith } from "./project.ts";

const script = (test) => JSON.stringify({ scripts: { test } });

test.each([
  [{ "package.json": script("vitest run") }, ["npm test"]],
  [{ "package.json": `\uFEFF${script("jest")}`, "pnpm-lock.yaml": "" }, ["pnpm run test"]],
  [{ "package.json": script('echo "Error: no test specified" && exit 1') }, []],
  [{ "package.json": script("echo testing && node test.js") }, ["npm test"]],
  [{ "package.json": "{", Makefile: "all:\n\tcc a.c\ntest: all\n\t./a.out\n" }, ["make test"]],
  [{ "tests/unit/test_a.py": "", Makefile: "test:\n\tpytest\n" }, ["python3 -m pytest"]],
  [{ "pytest.ini": "", ".venv/bin/python": "" }, [".venv/bin/python -m pytest"]],
  [{ "Cargo.toml": "", "go.mod": "" }, ["cargo test", "go test ./..."]],
  [{ Makefile: "test := 1\n", "main.py": "" }, []],
])("the checks of %j are %j", async (files, commands) => {
  expect(await findChecks(folderWith(files).at())).toEqual(
    commands.map((command) => ({ command, source: "detected" })),
  );
});

test("the command line outranks the settings, which outrank what is detected", async () => {
  const cwd = folderWith({ "Cargo.toml": "" }).at();
  expect(await findChecks(cwd, ["a"], ["b"])).toEqual([{ command: "a", source: "flag" }]);
  expect(await findChecks(cwd, undefined, ["b"])).toEqual([{ command: "b", source: "settings" }]);
  expect(await findChecks(cwd, [], ["b"])).toEqual([]);
});

test("a tree is checked once, in a scratch worktree that has the ignored files and is prepared", async () => {
  const { user, scratch, runnerOf } = projectWith({ ".gitignore": "node_modules\nmade\n", "a.txt": "old" });
  user.write({ "node_modules/dep/x": "dep" });
  const command = "cat a.txt node_modules/dep/x made; echo x >> ~/runs; echo edited > a.txt";
  const runner = await runnerOf([command], "printf prepared > made");
  const old = await runner.currentTree();
  user.write({ "a.txt": "new" });

  const [first] = await Promise.all([runner.run(old), runner.run(old)]);
  expect(first).toMatchObject({ passed: true, edited: ["a.txt"] });
  expect(first.checks[0].output).toContain("olddepprepared");
  expect((await runner.run(await runner.currentTree())).checks[0].output).toContain("newdepprepared");
  expect(user.read("../runs")).toBe("x\nx\n");
  expect([user.read("a.txt"), existsSync(user.at("made"))]).toEqual(["new", false]);
  expect(readdirSync(scratch.at("trees"))).toEqual([]);
});

test("the programs that pnpm links anew, in an install with nothing to do, are no edit by hand", async () => {
  const { user, runnerOf } = projectWith({ ".gitignore": "node_modules\n" });
  const byHand = async () => (await ignoredEdits(await runnerOf(["true"]), 0)).byHand;
  user.write({ "node_modules/.bin/vitest": "shim" });
  expect(await byHand()).toEqual(["node_modules/.bin/vitest"]);
  user.write({ "node_modules/.pnpm-workspace-state-v1.json": "{}" });
  expect(await byHand()).toEqual([]);
});
