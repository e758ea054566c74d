import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { ShellChanges } from "../../../src/cline/runner/shell-changes.ts";
import { folderWith } from "../../support/folder.ts";

test("where git fails before a command, the user's own changes are not taken for the command's", async () => {
  const { at, write } = folderWith({ "mine.txt": "the user's" });
  execFileSync("git", ["init", "-q"], { cwd: at() });
  write(".git/index", "damaged");
  const endBlind = await new ShellChanges().watch(at());
  rmSync(at(".git/index"));
  const end = await new ShellChanges().watch(at());
  write("made.txt", "the command's");
  expect(await endBlind()).toEqual([]);
  expect(await end()).toEqual([at("made.txt")]);
});
