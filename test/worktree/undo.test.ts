import { chmodSync, readFileSync, renameSync, rmSync, statSync, truncateSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { heartbeat, openSpan } from "../../src/worktree/record/open-spans.ts";
import { pruneRecord } from "../../src/worktree/record/prune.ts";
import { recordedRun } from "./recorded.ts";
import { lines, repositoryWith } from "./repository.ts";

function setUp(files, ...flags) {
  const repository = repositoryWith(files, ...flags);
  const runWith = (id) => recordedRun(repository.user.at(), repository.env, id);
  return { ...repository, run: runWith("one"), other: runWith("two") };
}

test("the user's edits before, between and after a run's calls stay out of its patch, and survive its undo", async () => {
  const { user, run } = setUp({ a: lines(), b: "b" }, "--object-format=sha256");
  const mine = { 0: "before" };
  user.write({ a: lines(mine) });
  user.git("add", "a");
  await run.call(() => user.write({ a: lines({ ...mine, 3: "run" }), b: "for a while", "new/file": "x" }));
  mine[6] = "between";
  user.write({ a: lines({ ...mine, 3: "run" }), theirs: "between" });
  await run.call(() => user.write({ a: lines({ ...mine, 3: "run", 9: "run" }), b: "b" }), ["a", "b"]);
  expect((await run.patch()).match(/^[-+](?![-+]).*/gm)).toEqual(["-line 3", "+run", "-line 9", "+run", "+x"]);
  expect(await run.startingFile("a")).toBe(lines(mine));
  await expect(run.startingFile("new/file")).rejects.toThrow("new/file");
  mine[11] = "after";
  user.write({ a: lines({ ...mine, 3: "run", 9: "run" }) });

  const [done, index] = [user.files(), readFileSync(user.at(".git/index"))];
  expect((await run.undo()).changes.summary).toBe("2 files changed, +2 -3");
  expect(user.files()).toEqual({ a: lines(mine), b: "b", theirs: "between" });
  expect((await run.undo()).outcome).toBe("nothing");
  await run.redo();
  expect([user.files(), readFileSync(user.at(".git/index"))]).toEqual([done, index]);
});

test("an edit between two calls survives where the repository holds a tree of just the edited files", async () => {
  const { user, run } = setUp({ a: lines({}) });
  await run.call(() => user.write({ a: lines({ 1: "run" }) }));
  user.write({ a: lines({ 1: "run", 6: "between" }) });
  await run.call(() => user.write({ a: lines({ 1: "run", 3: "run", 6: "between" }) }));
  await run.undo();
  expect(user.files()).toEqual({ a: lines({ 6: "between" }) });
});

test("an edit of the run's own lines, after it or between its calls, is a conflict that changes nothing", async () => {
  const { user, run } = setUp({ after: "0\n", between: "0\n", clean: "0\n" });
  await run.call(() => user.write({ after: "1\n", between: "1\n", clean: "1\n" }));
  user.write({ after: "user\n", between: "user\n" });
  await run.call(() => user.write({ between: "user\nmore\n" }));
  const files = user.files();
  expect(await run.undo()).toEqual({ outcome: "conflict", files: ["after", "between"] });
  expect(user.files()).toEqual(files);
});

test("bytes that a filter or a line-end rule would drop come back, with private permissions, even after a gc", async () => {
  const { user, run } = setUp({ ".gitattributes": "*.nb filter=strip\n*.txt text=auto\n" });
  user.git("config", "filter.strip.clean", "sed /^out/d");
  user.commit({ "a.nb": "code\nout 1\n", "b.txt": "one\r\ntwo\n" });
  user.write({ key: "only staged" });
  chmodSync(user.at("key"), 0o600);
  user.git("add", "key");
  const files = user.files();
  await run.call(() => user.write({ "a.nb": null, "b.txt": "other\n", key: null }));
  user.git("reset", "-q");
  user.git("gc", "-q", "--prune=now");
  expect(await run.startingFile("a.nb")).toBe("code\n");
  await run.holding((store) => pruneRecord(store, []));
  await run.undo();
  expect([user.files(), statSync(user.at("key")).mode & 0o777]).toEqual([files, 0o600]);
});

test("a change of the ignore rules neither adds nor deletes a file, and a large file is named", async () => {
  const { user, run } = setUp({ ".gitignore": ".env\ndata/\n*.pyc\n" });
  user.write({ ".env": "mine", "data/x": "mine", notes: "mine", "pkg/a.pyc": "", large: "", "inner/x": "mine" });
  user.git("init", "-q", "inner");
  truncateSync(user.at("large"), 11 << 20);
  await run.call(() => user.write({ ".gitignore": "notes\n", "pkg/a.py": "new", large: null, "inner/.git": null }));
  expect(await run.names()).toEqual([".gitignore", "pkg/a.py"]);
  expect(await run.undo()).toMatchObject({ outcome: "done", unrecorded: ["large"] });
  expect(Object.keys(user.files()).sort()).toEqual([".env", ".gitignore", "data/x", "inner/x", "notes", "pkg/a.pyc"]);
});

test("another run's edits and merges during a command are not put down to it", async () => {
  const { user, run, other, open } = setUp({ shared: lines() });
  const child = await open("three");
  child.write({ merged: "x" });
  const end = await run.begin();
  await other.call(() => user.write({ shared: lines({ 1: "other" }) }), ["shared"]);
  await child.tree.merge();
  await other.begin(["still"]);
  user.write({ still: "at work", shared: lines({ 1: "other", 8: "run" }) });
  expect(await end()).toEqual(["shared"]);
  await run.undo();
  expect(user.files()).toEqual({ shared: lines({ 1: "other" }), merged: "x", still: "at work" });
});

test("a call that was killed has what it wrote, and not what the user wrote afterwards", async () => {
  const { user, run } = setUp({ a: "a" });
  const token = await run.holding((store) => openSpan(store, "one", { named: ["b"], isExact: false }));
  user.write({ a: "run" });
  await sleep(20);
  await run.holding(async (store) => {
    heartbeat(store, token);
    user.write({ b: "run", unclear: "either" });
  });
  await sleep(600);
  user.write({ later: "user" });
  await run.recover();
  expect(await run.undo()).toMatchObject({ unrecorded: ["unclear"] });
  expect(user.files()).toEqual({ a: "a", unclear: "either", later: "user" });
});

test("an undo waits for a git operation, and an ignored file in its way is a conflict", async () => {
  const { user, run } = setUp({ ".gitignore": "*.log\n", a: "a" });
  await run.call(() => user.write({ a: null }));
  user.write({ ".git/MERGE_HEAD": user.git("rev-parse", "HEAD"), "a/kept.log": "mine" });
  expect((await run.undo()).outcome).toBe("held");
  rmSync(user.at(".git/MERGE_HEAD"));
  expect(await run.undo()).toEqual({ outcome: "conflict", files: ["a"] });
});

test("an undo does not delete the only copy of an ignored file that a command moved into view", async () => {
  const { user, run } = setUp({ ".gitignore": "*.local\ndata/\n", a: "a" });
  user.write({ "env.local": "secret", "data/rows": "rows" });
  await sleep(5);
  await run.call(() => {
    for (const [from, to] of Object.entries({ "env.local": "env", data: "fixtures", a: "b" }))
      renameSync(user.at(from), user.at(to));
    user.write({ unpacked: "new, with an old date" });
    utimesSync(user.at("unpacked"), 1, 1);
  });
  expect(await run.undo()).toMatchObject({ outcome: "done", unrecorded: ["env", "fixtures/rows"] });
  expect(user.files()).toEqual({ ".gitignore": "*.local\ndata/\n", a: "a", env: "secret", "fixtures/rows": "rows" });
});

test("an uncommitted file comes back although the user's gc has dropped the copy that they once staged", async () => {
  const { user, run, other } = setUp({ a: "committed" });
  user.write({ a: "mine" });
  // Git reads a file again that is as new as the index.
  utimesSync(user.at("a"), 1, 1);
  user.git("add", "a");
  await other.call(() => {});
  user.git("reset", "-q");
  user.git("prune");
  // As in a later process, which has only the index to go by.
  chmodSync(user.at(".git/crew/record/main.index"), 0o600);
  await run.call(() => user.write({ a: "run" }));
  await run.undo();
  expect(user.read("a")).toBe("mine");
});
