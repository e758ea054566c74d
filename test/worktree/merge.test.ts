import { chmodSync, existsSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BARE, lines, repositoryWith } from "./repository.ts";

test("commits, staged, unstaged and untracked work arrive, and the user's index, stash, refs and config stay", async () => {
  const { user, open } = repositoryWith({ a: lines(), b: "b\n", c: "c\n", mine: "1\n" });
  user.write({ mine: "stashed\n" });
  user.git("stash");
  user.write({ mine: "staged\n" });
  user.git("add", "mine");
  const own = () => [
    ...["index", "refs/stash", "logs/refs/stash", "config", "HEAD"].map((name) =>
      readFileSync(user.at(`.git/${name}`)),
    ),
    user.git("for-each-ref"),
  ];
  const before = own();
  const child = await open();
  child.commit({ a: lines({ 1: "child" }) });
  child.write({ b: "staged\n" });
  child.git("add", "b");
  child.write({ c: null, "new/d": "d\ne\n" });
  user.write({ a: lines({ 10: "user" }) });

  const changes = await child.tree.changes();
  expect(changes).toEqual({
    summary: "4 files changed, +4 -3",
    files: [
      { path: "a", status: "modified", added: 1, removed: 1 },
      { path: "b", status: "modified", added: 1, removed: 1 },
      { path: "c", status: "deleted", added: 0, removed: 1 },
      { path: "new/d", status: "added", added: 2, removed: 0 },
    ],
  });
  expect(await child.tree.removeIfUnchanged()).toBe(false);
  expect(await child.tree.merge()).toEqual({ outcome: "merged", changes });
  expect(user.files()).toEqual({
    a: lines({ 1: "child", 10: "user" }),
    b: "staged\n",
    mine: "staged\n",
    "new/d": "d\ne\n",
  });
  expect(await child.tree.removeIfUnchanged()).toBe(true);
  expect(own()).toEqual(before);
  user.git("fsck", "--strict");
});

test("binary files, renames, modes, links, odd names and files that become folders, by merge and by patch", async () => {
  const odd = ["with space", "é ü/日本", "line\nbreak", "-rf", ":(glob)*", 'q"\\\t'];
  const start = { bin: "\0a", old: lines(), run: "x", file: "f", "dir/in/x": "x", "real/y": "y", unlinked: "u" };
  const { user, open } = repositoryWith({ ...start, ...Object.fromEntries(odd.map((name) => [name, "old\n"])) });
  const [child, patched] = [await open(), await open("patched")];
  child.write({ bin: Buffer.from([0, 255, 13, 10]), file: null, "file/x": "inner", dir: null, unlinked: null });
  child.write({ dir: "now a file", ...Object.fromEntries(odd.map((name) => [name, `${name}\n`])) });
  renameSync(child.at("old"), child.at("né w"));
  renameSync(child.at("real"), child.at("moved"));
  symlinkSync("moved", child.at("real"));
  symlinkSync("nowhere", child.at("unlinked"));
  chmodSync(child.at("run"), 0o755);

  const { files } = await child.tree.changes();
  expect(files).toContainEqual({ path: "bin", status: "modified", added: 0, removed: 0, binary: true });
  expect(files).toContainEqual({ path: "né w", from: "old", status: "renamed", added: 0, removed: 0 });
  expect(files.map((file) => file.path)).toEqual(expect.arrayContaining(odd));
  writeFileSync(patched.at("../patch"), await child.tree.diff());
  patched.git("apply", "../patch");
  expect(patched.files()).toEqual(child.files());

  user.write({ old: lines({ 3: "user" }) });
  expect((await child.tree.merge()).outcome).toBe("merged");
  expect(user.files()).toEqual({ ...child.files(), "né w": lines({ 3: "user" }) });
});

test.skipIf(process.platform !== "linux")("a name that is not UTF-8 is merged", async () => {
  const { user, open } = repositoryWith({ a: "a" });
  const child = await open();
  const inside = (checkout) => Buffer.concat([Buffer.from(checkout.at("caf")), Buffer.from([0xe9])]);
  writeFileSync(inside(child), "latin");
  await child.tree.merge();
  expect(readFileSync(inside(user), "utf8")).toBe("latin");
});

test("a private file stays private", async () => {
  const { user, open } = repositoryWith({ a: "a", b: "b" });
  for (const name of ["a", "b"]) chmodSync(user.at(name), 0o600);
  const child = await open();
  child.write({ a: "new" });
  chmodSync(child.at("b"), 0o755);
  await child.tree.merge();
  expect(["a", "b"].map((name) => statSync(user.at(name)).mode & 0o777)).toEqual([0o600, 0o700]);
});

test("a conflict changes nothing and names the files", async () => {
  const { user, open } = repositoryWith({ text: lines(), bin: "\0", gone: "g\n", fine: "f\n" });
  const child = await open();
  child.write({ text: lines({ 2: "child" }), bin: "\0c", gone: "edited\n", fine: "new\n", both: "file" });
  user.write({ text: lines({ 2: "user" }), bin: "\0u", gone: null, "both/x": "folder" });
  const before = [user.files(), child.files()];
  expect(await child.tree.merge()).toEqual({ outcome: "conflict", files: ["bin", "both", "gone", "text"] });
  expect([user.files(), child.files()]).toEqual(before);
});

test("the base advances: only new work is merged, and what the user undid stays undone", async () => {
  const { user, open } = repositoryWith({ a: lines() });
  const child = await open();
  child.write({ a: lines({ 1: "first" }), b: "b" });
  await child.tree.merge();
  expect(await child.tree.merge()).toEqual({ outcome: "nothing" });
  user.write({ b: null });
  child.write({ a: lines({ 1: "second" }) });
  expect((await child.tree.merge()).changes.summary).toBe("1 file changed, +1 -1");
  expect(user.files()).toEqual({ a: lines({ 1: "second" }) });
});

test("ignored files in the way are a conflict", async () => {
  const { user, open } = repositoryWith({ ".gitignore": "*.log\nout\n", "dir/x": "x", a: "a" });
  user.write({ "my.log": "mine", "dir/kept.log": "mine", "../elsewhere/keep": "" });
  symlinkSync("../elsewhere", user.at("out"));
  const child = await open();
  child.write({ ".gitignore": "", "my.log": "child", dir: null, "out/y": "y", a: "new" });
  child.write({ dir: "file" });
  const before = user.files();
  expect(await child.tree.merge()).toEqual({ outcome: "conflict", files: ["dir", "my.log", "out/y"] });
  expect(user.files()).toEqual(before);
  expect(existsSync(user.at("../elsewhere/y"))).toBe(false);
});

test("a new ignore rule deletes nothing, and a file added by force goes on merging", async () => {
  const { user, open } = repositoryWith({ a: "a" });
  user.write({ notes: "mine" });
  const child = await open();
  child.write({ ".gitignore": "notes\nforced\n", forced: "1" });
  child.git("add", "-f", "forced");
  await child.tree.merge();
  child.write({ forced: "2" });
  await child.tree.merge();
  expect(user.files()).toMatchObject({ notes: "mine", forced: "2" });
});

test("an edit made while the merge is prepared is kept", async () => {
  const { user, open } = repositoryWith({ ".gitattributes": "b filter=slow\n", a: "a", b: "b" });
  const child = await open();
  child.write({ a: "child", b: "child" });
  user.git("config", "filter.slow.smudge", `printf typed > '${user.at("a")}'; cat`);
  expect(await child.tree.merge()).toEqual({ outcome: "conflict", files: ["a"] });
  expect(user.files()).toMatchObject({ a: "typed", b: "b" });
});

test("files that git was told not to look at are seen on both sides", async () => {
  const { user, open } = repositoryWith({ a: lines(), b: "b" });
  user.git("update-index", "--skip-worktree", "a");
  user.write({ a: lines({ 0: "local" }) });
  const child = await open();
  child.git("update-index", "--assume-unchanged", "b");
  child.write({ a: child.read("a").replace("line 9", "child"), b: "hidden" });
  await child.tree.merge();
  expect(user.files()).toEqual({ a: lines({ 0: "local", 9: "child" }), b: "hidden" });
});

test("eight children at once all arrive and leave nothing behind", async () => {
  const wide = (mark) => Array.from({ length: 8 }, (_, n) => `${mark(n)} ${n}\n-\n-\n-\n`).join("");
  const { user, childAt } = repositoryWith({ shared: wide(() => "old") });
  const children = Array.from({ length: 8 }, (_, n) => childAt(`c${n}`));
  const results = await Promise.all(
    children.map(async (child, n) => {
      await child.tree.open(BARE);
      child.write({ shared: child.read("shared").replace(`old ${n}`, `new ${n}`) });
      return [(await child.tree.merge()).outcome, await child.tree.removeIfUnchanged()];
    }),
  );
  expect(results).toEqual(children.map(() => ["merged", true]));
  expect(user.files()).toEqual({ shared: wide(() => "new") });
  expect(user.git("for-each-ref", "refs/crew")).toBe("");
  expect(user.git("worktree", "list").trim().split("\n")).toHaveLength(1);
});

test("a rebase leaves markers, which stop a merge until they are resolved", async () => {
  const { user, open } = repositoryWith({ a: lines(), b: "b" });
  const child = await open();
  child.commit({ a: lines({ 2: "child" }), doc: "<<<<<<< HEAD\n" });
  const head = child.git("rev-parse", "HEAD");
  user.commit({ a: lines({ 2: "user" }), b: null });
  user.write({ untracked: "u" });

  expect(await child.tree.rebase()).toEqual({ conflicts: ["a"] });
  const markers = "<<<<<<< crew/one/child-g\\w+\nchild\n=======\nuser\n>>>>>>> crew/one/parent-g\\w+";
  const marked = expect.stringMatching(`^${lines({ 2: markers })}$`);
  expect(child.files()).toEqual({ a: marked, doc: "<<<<<<< HEAD\n", untracked: "u" });
  expect(child.git("rev-parse", "HEAD")).toBe(head);
  expect(await child.tree.merge()).toEqual({ outcome: "conflict", files: ["a"] });
  expect(await child.tree.rebase()).toEqual({ conflicts: ["a"] });

  child.write({ a: lines({ 2: "both" }) });
  expect((await child.tree.merge()).changes.files.map((file) => file.path)).toEqual(["a", "doc"]);
  expect(user.files()).toEqual(child.files());
});

test("a conflict that markers cannot show gets a note, which stops a merge until it is deleted", async () => {
  const { user, open } = repositoryWith({ bin: "\0", gone: "g\n" });
  const child = await open();
  child.write({ bin: "\0child", gone: "edited\n" });
  user.write({ bin: "\0user", gone: null });
  const notes = ["bin.crew-conflict", "gone.crew-conflict"];
  expect((await child.tree.rebase()).conflicts).toEqual(["bin", "gone", ...notes].sort());
  expect(child.files()).toMatchObject({ bin: "\0child", gone: "edited\n" });
  expect(child.git("show", "crew/one/parent:bin")).toBe("\0user");
  expect(await child.tree.merge()).toEqual({ outcome: "conflict", files: notes });
  child.write(Object.fromEntries(notes.map((note) => [note, null])));
  await child.tree.merge();
  expect(user.files()).toEqual({ bin: "\0child", gone: "edited\n" });
});
