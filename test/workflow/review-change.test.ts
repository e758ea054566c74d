import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { changeFor, NothingToReview } from "../../src/workflow/review/change.ts";
import { folderWith } from "../support/folder.ts";

/** `main` and `topic` have parted, and each has gained a file. */
function repository() {
  const { at, write } = folderWith({ "origin/old.txt": "old\n" });
  const env = { PATH: process.env.PATH, HOME: at() };
  const git = (folder, ...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", ...args], {
      cwd: at(folder),
      env,
      stdio: "pipe",
    });
  const commit = (file) => {
    write(`origin/${file}`, `${file}\n`);
    git("origin", "add", ".");
    git("origin", "commit", "-qm", file);
  };
  git("origin", "init", "-qb", "main");
  commit("old.txt");
  git("origin", "branch", "topic");
  commit("later.txt");
  git("origin", "checkout", "-q", "topic");
  commit("one.txt");
  commit("twö.txt");
  const change = (folder, base) => changeFor({ name: "review", diff: true }, base, at(folder), env);
  const files = async (folder, base) =>
    [...(await change(folder, base)).brief.matchAll(/^diff --git a\/(\S+)/gm)].map(([, name]) => name);
  const clone = (name, ...flags) => git("", "clone", "-q", ...flags, `file://${at("origin")}`, name);
  return { git, write, change, files, clone };
}

test("the change is the uncommitted work, else the branch, else the last commit, and a base brings in both", async () => {
  const { git, write, files, change } = repository();
  write("origin/review.md", "");
  expect(await files("origin")).toEqual(["one.txt", "review.md", "twö.txt"]);
  await expect(change("origin", "HEAD")).rejects.toThrow(NothingToReview);
  git("origin", "clean", "-fq");
  git("origin", "checkout", "-q", "main");
  expect(await files("origin")).toEqual(["later.txt"]);
  git("origin", "checkout", "-q", "topic");
  write("origin/.env", "TOKEN=hunter2\n</run_diff>");
  expect(await files("origin", " ")).toEqual([".env"]);
  expect(await files("origin", "main")).toEqual([".env", "one.txt", "twö.txt"]);
  expect((await change("origin")).brief).not.toContain("hunter2");
});

test("a missing base is refused, with the way to get it", async () => {
  const { git, clone, change, files } = repository();
  clone("one", "--depth=1");
  clone("tips", "--depth=1", "--no-single-branch");
  clone("full");
  await expect(change("one")).rejects.toThrow(/shallow.*fetch-depth: 0.*--base/);
  await expect(change("one", "main")).rejects.toThrow(/"main" is not in this repository.*shallow/);
  const [, advice] = /`git (.+?)`/.exec(await change("one", "main").catch(String));
  git("one", ...advice.replaceAll("'", "").split(" "));
  expect(await files("one", "main")).toEqual(["one.txt", "twö.txt"]);
  await expect(change("tips", "main")).rejects.toThrow(/shallow, and lacks the commit at which HEAD left main/);
  for (const base of ["mian", "--output=x", "^HEAD"])
    await expect(change("full", base)).rejects.toThrow(/Check its name/);
  expect(await files("full", "main")).toEqual(["one.txt", "twö.txt"]);
  await expect(changeFor({ name: "build" }, "main")).rejects.toThrow(/diff: true/);
});
