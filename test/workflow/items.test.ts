import { expect, test } from "vitest";
import { itemsOf } from "../../src/workflow/run/items.ts";
import { folderWith } from "../support/folder.ts";

test("where git cannot read a repository, a glob still leaves out git's own files", async () => {
  const { at } = folderWith({ ".git/HEAD": "damaged", "a.txt": "" });
  expect(await itemsOf({ foreach: "**/*" }, {}, { input: "", steps: {} }, at(), process.env)).toEqual(["a.txt"]);
});
