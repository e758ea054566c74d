import { spawn } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, renameSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { BARE, repositoryWith } from "./repository.ts";

/** The first item is open, and the others are made as they are asked for. */
async function sweepOf(files) {
  const { user, scratch, childAt } = repositoryWith(files);
  const open = async (id) => {
    const child = childAt(id);
    child.place.spares = scratch.at("trees/spares");
    await child.tree.open(BARE);
    return child;
  };
  return { user, scratch, open, first: await open("first") };
}

const shapeOf = (child) =>
  readdirSync(child.at(), { recursive: true })
    .sort()
    .map((name) => `${name} ${statSync(child.at(name)).mode}`);

test("the next item gets the untouched files, and nothing else of the one before", async () => {
  const names = [
    "a/kept",
    "quiet/edited",
    "quiet/locked",
    "b/edited",
    "b/hidden",
    "b/locked",
    "c/x",
    "d/x",
    "e/x",
    "gone",
    "sparse",
    "z",
  ];
  const { user, scratch, open, first } = await sweepOf({
    ".gitignore": "*.log\n",
    ...Object.fromEntries(names.map((name) => [name, name])),
  });
  const fresh = shapeOf(first);
  await first.tree.discard();
  // From the next second on, git alone must notice what changes in place.
  await sleep(1020 - (Date.now() % 1000));
  user.git("config", "core.trustCtime", "false");
  user.git("config", "core.checkStat", "minimal");
  const used = await open("used");
  const identity = (child) => ["ino", "ctimeMs"].map((key) => statSync(child.at("a/kept"))[key]);
  const kept = identity(used);

  used.commit({ committed: "c" });
  used.git("update-index", "--assume-unchanged", "b/hidden");
  used.git("update-index", "--skip-worktree", "sparse");
  const { atime, mtime } = statSync(used.at("b/edited"));
  used.write({
    "b/edited": "b/EDITED",
    "b/hidden": "h",
    sparse: null,
    gone: null,
    "x.log": "i",
    "new/file": "u",
    e: null,
  });
  utimesSync(used.at("b/edited"), atime, mtime);
  for (const [from, to] of [
    ["c", "t"],
    ["d", "c"],
    ["t", "d"],
  ])
    renameSync(used.at(from), used.at(to));
  used.git("init", "-q", "a");
  mkdirSync(used.at("b/empty"));
  const quiet = statSync(used.at("quiet/edited"));
  used.write({ "quiet/edited": "quiet/EDITED" });
  utimesSync(used.at("quiet/edited"), quiet.atime, quiet.mtime);
  for (const name of ["b/locked", "quiet/locked"]) chmodSync(used.at(name), 0o400);
  chmodSync(used.at("b"), 0o700);
  scratch.write("outside/x", "outside");
  symlinkSync(scratch.at("outside"), used.at("e"));
  await used.tree.discard();

  user.write({ z: "the user's edit" });
  const next = await open("next");
  expect([next.files(), shapeOf(next), identity(next)]).toEqual([user.files(), fresh, kept]);
  for (const look of [
    ["ls-files", "-v"],
    ["log", "--all", "--oneline"],
    ["status", "--short", "--ignored"],
  ])
    expect(next.git(...look)).toBe(user.git(...look));
  expect([readdirSync(scratch.at("outside")), readdirSync(scratch.at("trees/spares"))]).toEqual([["x"], []]);
});

test("a spare that is damaged, or was written under other attributes, is not used", async () => {
  const { user, scratch, open, first } = await sweepOf({ a: "a\n" });
  await first.tree.discard();
  scratch.write("trees/spares/first/.git/index", "damaged");
  const second = await open("second");
  expect(second.files()).toEqual({ a: "a\n" });
  await second.tree.discard();
  user.write({ ".gitattributes": "a eol=crlf\n" });
  expect((await open("third")).read("a")).toBe("a\r\n");
});

test.runIf(process.platform === "linux")("a folder in which an unmarked process still runs is not kept", async () => {
  const { scratch, first } = await sweepOf({ a: "a" });
  const sleeper = spawn("sleep", ["60"], { cwd: first.at() });
  onTestFinished(() => void sleeper.kill());
  await first.tree.discard();
  expect(readdirSync(scratch.at("trees"))).toEqual([]);
});
