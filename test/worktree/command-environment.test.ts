import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { environmentIn } from "../../src/worktree/command-environment.ts";
import { checkoutAt, repositoryWith } from "./repository.ts";

const LINKED = { link: ["**/node_modules"], copy: [] };
const hasPython = spawnSync("python3", ["-c", "import venv"]).status === 0;
const run = (command, cwd, env) => execFileSync("sh", ["-c", command], { cwd, env, encoding: "utf8" }).trim();

test("variables lead into the worktree, and into one made from it, except to what only the user has", async () => {
  const { user, open, env, scratch } = repositoryWith({ ".gitignore": "tools/\n", "bin/x": "", "lib/a.js": "" });
  user.write({ "tools/bin/y": "" });
  symlinkSync(user.at(), scratch.at("alias"));
  const outer = await open("outer");
  const inner = await open("inner", undefined, outer.at());
  const given = {
    ...env,
    PATH: `${user.at("bin")}:${user.at("tools/bin")}:${env.PATH}`,
    NODE_PATH: `${scratch.at("alias/lib")}:${user.at()}-other`,
    NODE_OPTIONS: `--require=${user.at("lib/a.js")} --no-warnings`,
    DATABASE_URL: `sqlite:///${user.at("new.db")}`,
    TOOL: user.at("tools/bin/y"),
    GIT_INDEX_FILE: user.at(".git/index"),
  };
  for (const child of [outer, inner]) {
    child.write({ lib: null });
    const moved = await environmentIn(child.place, given);
    expect(moved).toMatchObject({
      HOME: env.HOME,
      PATH: `${child.at("bin")}:${child.at("tools/bin")}:${user.at("tools/bin")}:${env.PATH}`,
      NODE_PATH: `${child.at("lib")}:${user.at()}-other`,
      NODE_OPTIONS: `--require=${child.at("lib/a.js")} --no-warnings`,
      DATABASE_URL: `sqlite:///${child.at("new.db")}`,
      TOOL: given.TOOL,
    });
    expect(moved).not.toHaveProperty("GIT_INDEX_FILE");
  }
});

test("each worktree keeps one port, which is neither a sibling's nor an inherited one", async () => {
  const { open, env } = repositoryWith({ a: "" });
  const [one, two] = [await open("one"), await open("two")];
  const portIn = async ({ place }) => (await environmentIn(place, { ...env, CREW_PORT: "1" })).CREW_PORT;
  const [first, again, second] = await Promise.all([one, one, two].map(portIn));
  expect([again, await portIn(one)]).toEqual([first, first]);
  expect(second).not.toBe(first);
  expect(Number(first)).toBeGreaterThan(1023);
});

test.skipIf(!hasPython).each(["repo/.venv", "else where"])(
  "editable installs in %s import the worktree",
  async (at) => {
    const modules = { "src/by_path.py": "", "flat/by_link.py": "", "odd/name/__init__.py": "" };
    const { user, open, env, scratch } = repositoryWith({
      ".gitignore": ".venv\n__pycache__\n*.egg-info\n",
      ...modules,
    });
    user.write({ "flat/flat.egg-info/PKG-INFO": "Name: flat" });
    const venv = checkoutAt(scratch.at(at), env);
    execFileSync("python3", ["-m", "venv", "--without-pip", venv.at()]);
    const site = join("lib", readdirSync(venv.at("lib"))[0], "site-packages");
    const show =
      "import by_path, by_link, by_finder, dep\nfor m in by_path, by_link, by_finder, dep: print(m.__file__)";
    venv.write({
      [`${site}/dep.py`]: "",
      [`${site}/_project.pth`]: user.at("src"),
      [`${site}/easy-install.pth`]: `${relative(venv.at(site), user.at("flat"))}\n`,
      [`${site}/__editable__.odd.pth`]: "import __editable___odd_finder",
      [`${site}/__editable___odd_finder.py`]: `import sys, importlib.util
MAPPING = {'by_finder': '${user.at("odd/name")}'}
class Finder:
    def find_spec(name, *_):
        if name in MAPPING: return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)`,
      "bin/show": `#!${venv.at("bin/python")}\n${show}`,
    });
    chmodSync(venv.at("bin/show"), 0o755);
    const activated = { ...env, VIRTUAL_ENV: venv.at(), PATH: `${venv.at("bin")}:${env.PATH}`, SHOW: show };
    const outer = await open("outer", LINKED);
    for (const child of [outer, await open("inner", LINKED, outer.at())]) {
      const commands = ["show", 'python -I -c "$SHOW"', `'${venv.at("bin/python")}' -c "$SHOW"`];
      if (at === "repo/.venv")
        commands.push("PYTHONPATH= .venv/bin/show", '. .venv/bin/activate; python -I -c "$SHOW"');
      const moved = await environmentIn(child.place, activated);
      const expected = [...Object.keys(modules).map((path) => child.at(path)), venv.at(`${site}/dep.py`)].join("\n");
      for (const command of commands) expect(run(command, child.at(), moved), command).toBe(expected);
      expect(child.read("flat/flat.egg-info/PKG-INFO")).toBe("Name: flat");
      expect((await child.tree.changes()).files).toEqual([]);
      child.write({ "src/by_path.py": null });
      expect(() => run("show 2>/dev/null", child.at(), moved)).toThrow();
    }
  },
);

test("what an install rewrites in node_modules is the worktree's own", async () => {
  const { user, open, env } = repositoryWith({ ".gitignore": "node_modules/\ndist/\n", "pkg/package.json": "{}" });
  const records = [".modules.yaml", ".package-lock.json", ".yarn-integrity", ".pnpm/lock.yaml"];
  user.write(Object.fromEntries(records.map((name) => [`node_modules/${name}`, "user's"])));
  user.write({
    "node_modules/.pnpm/dep@1/node_modules/dep/cli": "dep",
    "node_modules/.bin/dep": '#!/bin/sh\nbasedir=$(dirname "$0")\ncat "$basedir/../.pnpm/dep@1/node_modules/dep/cli"',
    "pkg/dist/cli": "user's build",
  });
  chmodSync(user.at("node_modules/.bin/dep"), 0o755);
  symlinkSync(".pnpm/dep@1/node_modules/dep", user.at("node_modules/dep"));
  symlinkSync("../../pkg/dist/cli", user.at("node_modules/.bin/own"));
  const before = user.files();
  const child = await open("one", LINKED);

  expect(run("node_modules/.bin/dep; cat node_modules/dep/cli", child.at(), env)).toBe("depdep");
  expect(existsSync(child.at("node_modules/.bin/own"))).toBe(false);
  child.write({ "pkg/dist/cli": "child's build" });
  expect(child.read("node_modules/.bin/own")).toBe("child's build");
  child.write(Object.fromEntries([...records, ".bin/dep"].map((name) => [`node_modules/${name}`, "child's"])));
  expect(user.files()).toEqual(before);
});
