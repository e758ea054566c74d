import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { listFiles, repositoryRoot, Worktree } from "../../src/worktree/worktree.ts";
import { BARE, checkoutAt, lines, repositoryWith } from "./repository.ts";

test("a worktree shows what the parent saw at the pin, even after a gc", async () => {
  const { user, childAt } = repositoryWith({ ".gitignore": "*.log\n", a: "a", b: "b", c: "c", d: "d", e: lines() });
  user.write({ a: "staged", added: "new" });
  user.git("add", "a", "added");
  user.git("mv", "e", "moved");
  user.git("rm", "-q", "--cached", "d");
  user.write({ a: "and edited", b: "unstaged", c: null, "deep/untracked": "u" });
  const seen = [user.status(), user.files(), user.git("rev-parse", "HEAD")];
  user.write({ "x.log": "ignored" });
  const child = childAt("one");
  await child.tree.pin();
  expect([child.tree.exists(), existsSync(child.at(".."))]).toEqual([false, false]);
  user.commit({ later: "later" });
  user.git("gc", "-q", "--prune=now");

  expect(await child.tree.open(BARE)).toEqual({ fresh: true });
  expect([child.status(), child.files(), child.git("rev-parse", "HEAD")]).toEqual(seen);
  expect(user.git("worktree", "list")).toMatch(/trees\/one +\w+ \(detached HEAD\)\n/);
  child.write({ work: "w" });
  await child.tree.pin();
  expect(await child.tree.open(BARE)).toEqual({ fresh: false });
  expect((await child.tree.changes()).files.map((file) => file.path)).toEqual(["work"]);
  await child.tree.discard();
  expect([readdirSync(child.at("..")), user.git("for-each-ref", "refs/crew")]).toEqual([[], ""]);
  expect(readdirSync(user.at(".git/crew"))).toEqual(["main.lock", "private", "refs.lock"]);
});

test.each(["sha1", "sha256"])("a %s repository with no commits keeps having none", async (format) => {
  const { user, open } = repositoryWith(undefined, `--object-format=${format}`);
  user.write({ a: "a", b: "b" });
  user.git("add", "a");
  const child = await open();
  expect(child.status()).toBe(user.status());
  child.commit({ a: null, c: "c" });
  await child.tree.merge();
  expect([user.files(), user.git("branch")]).toEqual([{ b: "b", c: "c" }, ""]);
});

test("a parent in the middle of a merge stays there", async () => {
  const { user, open } = repositoryWith({ a: "a\n", gone: "g\n" });
  user.git("switch", "-qc", "side");
  user.commit({ a: "side\n", gone: "side\n" });
  user.git("switch", "-q", "main");
  user.commit({ a: "main\n", gone: null });
  expect(() => user.git("merge", "side")).toThrow();
  const child = await open();
  expect(child.files()).toEqual(user.files());
  child.write({ b: "b" });
  expect(await child.tree.merge()).toMatchObject({ outcome: "held" });
  expect(user.status()).toBe("UU a\nDU gone\n");
});

test("a sparse parent gives a whole worktree, and takes edits outside its cone", async () => {
  const { user, open } = repositoryWith({ "in/a": "a", "out/b": "b", "out/c": "c" });
  user.git("sparse-checkout", "set", "--sparse-index", "in");
  const child = await open();
  expect([child.files(), child.status()]).toEqual([{ "in/a": "a", "out/b": "b", "out/c": "c" }, ""]);
  child.write({ "out/b": "new" });
  await child.tree.merge();
  expect(user.status()).toBe(" M out/b\n");
  child.write({ "out/c": null });
  expect(await child.tree.merge()).toEqual({ outcome: "conflict", files: ["out/c"] });
});

test("the user's settings, hooks and inherited variables change nothing", async () => {
  const { user, scratch, env, childAt } = repositoryWith({ é: "one\ntwo\n" });
  const tell = `#!/bin/sh\necho "$0" >> '${scratch.at("ran")}'\n`;
  for (const hook of ["post-checkout", "reference-transaction", "post-index-change", "post-merge", "tool"]) {
    user.write({ [`.git/hooks/${hook}`]: tell });
    chmodSync(user.at(`.git/hooks/${hook}`), 0o755);
  }
  const tool = user.at(".git/hooks/tool");
  scratch.write(
    ".gitconfig",
    `[diff]\nnoprefix\nexternal=${tool}\nrenames=false\n[color]\nui=always\n[commit]\ngpgsign\n[gpg]\nprogram=${tool}\n` +
      `[user]\nuseConfigOnly\n[core]\nautocrlf\nsafecrlf\nquotepath\nsplitIndex\nfsmonitor=${tool}\n`,
  );
  const child = childAt("one");
  const inherited = { GIT_DIR: scratch.at("x"), GIT_INDEX_FILE: scratch.at("y"), GIT_DIFF_OPTS: "-u0" };
  const tree = new Worktree(child.place, { ...env, ...inherited });
  await tree.open({ link: ["**/node_modules"], copy: [] });
  expect(child.read("é")).toBe("one\r\ntwo\r\n");
  child.write({ é: "one\r\nthree\r\n" });
  user.write({ other: "lf\n" });
  expect(await tree.diff()).toContain("--- a/é\n+++ b/é\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n");
  await tree.merge();
  expect(user.files()).toEqual({ é: "one\nthree\n", other: "lf\n" });
  expect(await tree.removeIfUnchanged()).toBe(true);
  expect(readdirSync(scratch.at()).sort()).toEqual([".gitconfig", "repo", "trees"]);
});

test("provided paths work, are never work, and are not followed by a removal", async () => {
  const { user, open } = repositoryWith({ ".gitignore": "node_modules/\n.env\nbuild/\n", "pkg/lib/i.js": "old" });
  user.write({ "node_modules/dep/i.js": "dep", "node_modules/@s/x/i.js": "x", "node_modules/.cache/c": "c" });
  user.write({ "only/node_modules/in/i.js": "in", ".env": "KEY=1", "build/data/d": "d", "build/other": "o" });
  symlinkSync("../../pkg/lib", user.at("node_modules/@s/lib"));
  const before = user.files();
  const child = await open("one", { link: ["**/node_modules"], copy: ["./.env", "build/data/"] });

  expect(lstatSync(child.at("node_modules")).isDirectory()).toBe(true);
  const given = [
    "node_modules/dep/i.js",
    "node_modules/@s/x/i.js",
    "only/node_modules/in/i.js",
    "build/data/d",
    ".env",
  ];
  expect(given.map(child.read)).toEqual(given.map(user.read));
  expect([existsSync(child.at("build/other")), child.status()]).toEqual([false, ""]);
  child.commit({ "pkg/lib/i.js": "new", ".env": "KEY=2", "node_modules/.cache/c": "own", ".gitignore": "" });
  expect(child.read("node_modules/@s/lib/i.js")).toBe("new");
  expect((await child.tree.changes()).files.map((file) => file.path)).toEqual([".gitignore", "pkg/lib/i.js"]);
  await child.tree.discard();
  expect(user.files()).toEqual(before);
});

test("a worktree of a worktree merges into it, and can be read after it is gone", async () => {
  const { user, open } = repositoryWith({ a: "a" });
  const child = await open();
  const grandchild = await open("two", BARE, child.at());
  grandchild.write({ b: "b" });
  await grandchild.tree.merge();
  expect([child.files(), user.files()]).toEqual([{ a: "a", b: "b" }, { a: "a" }]);
  grandchild.write({ c: "c" });
  await child.tree.discard();
  expect(await grandchild.tree.diff()).toContain("+++ b/c");
  await expect(grandchild.tree.merge()).rejects.toThrow(/is gone/);
  expect(await grandchild.tree.removeIfUnchanged()).toBe(false);
  await grandchild.tree.discard();
  expect(user.git("for-each-ref", "refs/crew")).toBe("");
});

test("work in a submodule or a nested repository is listed, kept and refused by a merge", async () => {
  const { user, open } = repositoryWith({ a: "a" });
  user.git("submodule", "-q", "add", repositoryWith({ s: "s" }).user.at(), "sub");
  user.commit();
  user.git("init", "-q", "theirs");
  const child = await open();
  expect(readdirSync(child.at("sub"))).toEqual([]);
  child.git("submodule", "-q", "update", "--init");
  expect((await child.tree.changes()).files).toEqual([]);

  child.git("init", "-q", "nested");
  child.write({ "sub/s": "edited", "nested/n": "n", a: "new" });
  expect((await child.tree.changes()).files.map((file) => file.path)).toEqual(["a", "nested/", "sub/"]);
  await expect(child.tree.merge()).rejects.toThrow(/cannot be merged: nested\/, sub\//);
  child.write({ a: "a" });
  expect(await child.tree.removeIfUnchanged()).toBe(false);
  child.write({ "sub/s": "s", "nested/.git": null });
  await child.tree.merge();
  expect(user.read("nested/n")).toBe("n");
});

test("a submodule that the parent moved is not the child's work after a rebase", async () => {
  const { user, env, open } = repositoryWith({ a: "a" });
  user.git("submodule", "-q", "add", repositoryWith({ s: "s" }).user.at(), "sub");
  const child = await open();
  checkoutAt(user.at("sub"), env).commit({ s: "later" });
  user.commit();
  expect(await child.tree.rebase()).toEqual({ conflicts: [] });
  expect(await child.tree.removeIfUnchanged()).toBe(true);
});

test.each([
  ["a damaged index", ({ user }) => user.write({ ".git/worktrees/crew-one/index": "damaged" })],
  ["a deleted base", ({ user }) => user.write({ ".git/crew/private/refs": null })],
  ["a deleted record", ({ user }) => user.write({ ".git/worktrees": null })],
])("a worktree with %s is kept", async (_, damage) => {
  const repository = repositoryWith({ a: "a" });
  const child = await repository.open();
  damage(repository);
  await expect(child.tree.changes()).rejects.toThrow(child.at());
  expect([await child.tree.removeIfUnchanged(), child.read("a")]).toEqual([false, "a"]);
  await child.tree.discard();
  expect(existsSync(child.at())).toBe(false);
});

test("commits that the files no longer show are kept", async () => {
  const { open } = repositoryWith({ a: "a" });
  const [left, deleted, idle] = [await open("left"), await open("deleted"), await open("idle")];
  for (const child of [left, deleted]) child.commit({ a: "work" });
  left.git("checkout", "-q", "HEAD~");
  for (const child of [deleted, idle]) rmSync(child.at(), { recursive: true });
  expect(await Promise.all([left, deleted, idle].map((child) => child.tree.removeIfUnchanged()))).toEqual([
    false,
    false,
    true,
  ]);
  await expect(deleted.tree.open(BARE)).rejects.toThrow(/Its commits/);
});

test("a worktree that never existed has nothing", async () => {
  const { tree } = repositoryWith({ a: "a" }).childAt("none");
  expect(await Promise.all([tree.changes(), tree.diff(), tree.merge(), tree.removeIfUnchanged()])).toEqual([
    { files: [], summary: "0 files changed, +0 -0" },
    "",
    { outcome: "nothing" },
    true,
  ]);
});

test("a wrong place is refused, and its files stay", async () => {
  const { user, env, scratch, childAt, open } = repositoryWith({ "sub/a": "a" });
  const child = childAt("one");
  const at = (place) => new Worktree({ ...child.place, ...place }, env);
  expect(() => at({ id: "../x" })).toThrow(/cannot name a worktree/);
  await expect(at({ path: user.at("in") }).open(BARE)).rejects.toThrow(/overlaps/);
  await expect(at({ path: scratch.at() }).discard()).rejects.toThrow(/overlaps/);
  await expect(at({ repo: user.at("sub") }).open(BARE)).rejects.toThrow(/not the top level/);
  child.write({ mine: "mine" });
  await expect(child.tree.open(BARE)).rejects.toThrow(/is not a worktree/);
  await expect(child.tree.discard()).rejects.toThrow(/is not a worktree/);
  await open("two");
  await expect(at({ id: "two" }).discard()).rejects.toThrow(/is at .*two/);
  expect(readFileSync(child.at("mine"), "utf8")).toBe("mine");
});

test("a subfolder finds its repository and lists its own files", async () => {
  const { user, env } = repositoryWith({ ".gitignore": "*.log", top: "", "sub/z": "", "sub/gone": "", "sub/é/a": "" });
  user.write({ "sub/gone": null, "sub/new one": "", "sub/x.log": "" });
  expect(await repositoryRoot(user.at("sub"), env)).toBe(user.at());
  expect(await listFiles(user.at("sub"), env)).toEqual(["new one", "z", "é/a"]);
});

test("no repository, no folder, no git and an old git are told apart", async () => {
  const { user, env, scratch } = repositoryWith();
  await expect(repositoryRoot(scratch.at(), env)).rejects.toThrow(/is not in a git repository/);
  await expect(listFiles(scratch.at("no"), env)).rejects.toThrow(/There is no folder/);
  const withBin = { ...env, PATH: scratch.at("bin") };
  await expect(repositoryRoot(user.at(), withBin)).rejects.toThrow(/git is not installed/);
  scratch.write("bin/git", "#!/bin/sh\necho git version 2.34.1\n");
  chmodSync(scratch.at("bin/git"), 0o755);
  await expect(repositoryRoot(user.at(), withBin)).rejects.toThrow(/need git 2.38 or later.*2.34.1/);
});
