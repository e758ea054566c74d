import { existsSync, readdirSync, statSync, truncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Checkout } from "../../src/worktree/checkout.ts";
import { reclaim } from "../../src/worktree/reclaim.ts";
import { takeSnapshot } from "../../src/worktree/snapshot.ts";
import { BARE, lines, repositoryWith } from "./repository.ts";

const MB = 1024 * 1024;
const PRIVATE = ".git/crew/private";

const stored = (user) => user.git("cat-file", "--batch-all-objects", "--batch");
const privateFiles = (user) =>
  readdirSync(user.at(`${PRIVATE}/objects`), { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
const collectGarbage = (user) => {
  user.git("reflog", "expire", "--expire=now", "--all");
  user.git("gc", "-q", "--prune=now");
  user.git("fsck", "--strict");
};
function sized(user, sizes) {
  for (const [name, megabytes] of Object.entries(sizes)) {
    user.write({ [name]: "" });
    truncateSync(user.at(name), megabytes * MB);
  }
}

test("untracked files never reach the user's store, whose git works on through a pin, a rebase and a merge", async () => {
  const { user, scratch, open } = repositoryWith({ a: lines(), b: lines() });
  user.write({ "key.pem": "secret one", b: lines({ 0: "unstaged" }) });
  const child = await open();
  expect(statSync(user.at(PRIVATE)).mode & 0o777).toBe(0o700);
  child.write({ a: lines({ 2: "child" }) });
  user.write({ a: lines({ 2: "user" }), "later.pem": "secret two" });
  collectGarbage(user);
  expect(await child.tree.rebase()).toEqual({ conflicts: ["a"] });
  collectGarbage(user);
  expect(child.read("later.pem")).toBe("secret two");
  child.write({ a: lines({ 2: "both" }) });
  child.git("commit", "-qam", "Settle");
  user.git("init", "-q", "--bare", scratch.at("remote"));
  user.git("push", "-q", "--mirror", scratch.at("remote"));
  expect((await child.tree.merge(() => true)).outcome).toBe("merged");
  expect(user.read("a")).toBe(lines({ 2: "both" }));
  expect(stored(user)).not.toContain("secret");
});

test("a snapshot outlasts the user's gc and a clean, and its space comes back once it is dropped", async () => {
  const { user, env, childAt } = repositoryWith({ a: "committed" });
  // Only the index leads to this blob when the snapshot borrows it.
  user.write({ b: "once staged" });
  user.git("add", "b");
  user.git("rm", "-q", "--cached", "b");
  user.write({ c: "untracked" });
  const seen = user.files();
  const child = childAt("one");
  await child.tree.pin();
  const checkout = await Checkout.around(user.at(), env);
  user.write({ a: "rewritten", b: null, c: "not kept" });
  await checkout.hold(() => takeSnapshot(checkout));
  user.git("commit", "-qa", "--amend", "-m", "Other");
  collectGarbage(user);
  await sleep(30);
  expect(await reclaim(checkout)).toBeGreaterThan(0);
  collectGarbage(user);
  await child.tree.open(BARE);
  expect(child.files()).toEqual(seen);

  await child.tree.discard();
  await sleep(30);
  await reclaim(checkout);
  expect([privateFiles(user), user.git("for-each-ref", "--format=%(refname)")]).toEqual([[], "refs/heads/main\n"]);
});

test("large untracked data is left out, is never read as deleted or added, and is never overwritten", async () => {
  const { user, open } = repositoryWith({ "src/a": "a" });
  user.write({ "src/new": "new", grows: "small" });
  sized(user, { big: 11, shrinks: 11, ...Object.fromEntries([..."abcdef"].map((n) => [`data/${n}`, 9])) });
  const child = await open();
  expect(child.files()).toEqual({ "src/a": "a", "src/new": "new", grows: "small" });
  sized(user, { grows: 11, shrinks: 0 });
  await child.tree.rebase();
  expect([statSync(child.at("grows")).size, existsSync(child.at("shrinks"))]).toEqual([11 * MB, false]);

  child.write({ big: "mine", "data/a": "mine" });
  expect(await child.tree.merge()).toEqual({ outcome: "conflict", files: ["big", "data/a"] });
  child.write({ big: null, data: null });
  sized(child, { made: 11 });
  expect((await child.tree.merge()).changes.files.map(({ path }) => path)).toEqual(["made"]);
  expect(["big", "data/a", "made"].map((name) => statSync(user.at(name)).size / MB)).toEqual([11, 9, 11]);
});
