import { expect, test } from "vitest";
import { checkoutAt, lines, repositoryWith } from "./repository.ts";

test("a resolution's merge keeps exactly the parent's files that lose a line by it", async () => {
  const start = { "a/clash.txt": lines(), "both.txt": lines(), "aside.txt": lines(), "own.txt": lines(), image: "\0a" };
  const { user, open, env } = repositoryWith({ ...start, "deleted.txt": lines() });
  const child = await open();
  const mine = { "a/clash.txt": lines({ 0: "user" }), "aside.txt": lines({ 0: "user" }), image: "\0user" };
  user.write({ ...mine, "both.txt": lines({ 0: "user" }), "deleted.txt": lines({ 0: "user" }) });
  const theirs = { "a/clash.txt": lines({ 0: "child" }), "own.txt": "child\n", image: "\0child" };
  child.write({ ...theirs, "both.txt": lines({ 0: "child" }), "deleted.txt": null });
  await child.tree.rebase();
  // It also takes back a change that was in no conflict.
  child.write({ ...theirs, "both.txt": lines({ 0: "user\nchild" }), "aside.txt": lines(), "deleted.txt": null });
  child.write({ "image.crew-conflict": null, "deleted.txt.crew-conflict": null });

  const { replaced } = await child.tree.merge(() => true);
  expect(replaced.files.sort()).toEqual(["a/clash.txt", "aside.txt", "deleted.txt", "image"]);
  expect(checkoutAt(replaced.folder, env).files()).toEqual({ ...mine, "deleted.txt": lines({ 0: "user" }) });
  expect(user.files()).toEqual({ ...start, ...theirs, "both.txt": lines({ 0: "user\nchild" }) });
});
