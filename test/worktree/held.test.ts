import { expect, test } from "vitest";
import { BranchRepository } from "../../src/worktree/branch.ts";
import { BARE, repositoryWith } from "./repository.ts";

test("a merge is held during each of git's operations, and lands after it", async () => {
  const { user, open, scratch } = repositoryWith({ a: "a\n" });
  user.git("switch", "-qc", "side");
  user.commit({ a: "side\n" });
  scratch.write("side.patch", user.git("format-patch", "-1", "--stdout"));
  user.git("switch", "-q", "main");
  user.commit({ a: "main\n" });
  const child = await open();
  child.write({ b: "b" });
  const starts = ["rebase side", "rebase --apply side", "merge side", "cherry-pick side", "revert side"];
  for (const [operation, ...args] of [...starts, "am ../side.patch", "bisect start"].map((it) => it.split(" "))) {
    if (operation === "bisect") user.git(operation, ...args);
    else expect(() => user.git(operation, ...args)).toThrow();
    const { reason } = await child.tree.merge(() => true, true);
    expect([reason, user.files().b]).toEqual([expect.stringContaining(`git ${operation}\``), undefined]);
    user.git(operation, operation === "bisect" ? "reset" : "--abort");
  }
  user.commit({ a: "a later commit\n" });
  await child.tree.merge();
  expect(user.read("b")).toBe("b");
});

test("a merge on another branch or commit is held, unless it is meant", async () => {
  const { user, open } = repositoryWith({ a: "a" });
  const child = await open();
  child.write({ b: "b" });
  user.git("switch", "-qc", "other");
  expect(await child.tree.merge()).toMatchObject({ reason: expect.stringMatching(/branch main, .* branch other/) });
  user.git("switch", "-q", "--detach");
  expect(await child.tree.merge()).toMatchObject({ outcome: "held" });
  expect(await child.tree.merge(undefined, true)).toMatchObject({ outcome: "merged" });
  user.commit();
  child.write({ c: "c" });
  expect(await child.tree.merge()).toMatchObject({ outcome: "merged" });
});

test("the work of a run that was to end on a branch is held on another branch too", async () => {
  const { user, env, childAt } = repositoryWith({ a: "a" });
  const child = childAt("one");
  await new BranchRepository(user.at(), env).pin(child.place, user.git("rev-parse", "HEAD").trim());
  await child.tree.open(BARE);
  child.write({ b: "b" });
  user.git("switch", "-qc", "other");
  expect(await child.tree.merge()).toMatchObject({ outcome: "held" });
});
