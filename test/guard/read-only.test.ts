import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { whatMayWrite } from "../../src/guard/shell/read-only.ts";
import { commandsIn, guardedProject } from "../support/guarded-project.ts";

const { ruleFor, put, workspace, remove } = guardedProject();
afterAll(remove);
const readOnly = (command) => ruleFor(command, { readOnlyShell: true });

test("it runs what only looks", () => {
  const commands = commandsIn("looks.txt");
  expect(commands.length).toBeGreaterThan(60);
  expect(commands.filter(readOnly)).toEqual([]);
});

test("it refuses each look-alike that could write or run something", () => {
  const commands = commandsIn("may-write.txt");
  expect(commands.length).toBeGreaterThan(100);
  expect(commands.filter((command) => whatMayWrite(command, () => false) === undefined)).toEqual([]);
});

test("no viewer shows a secret", () => {
  const commands = [
    "xxd .env",
    "bat .env",
    "xzcat .env",
    "python3 -m json.tool .env",
    "yq e . .env",
    "f=.env; awk 1 $f",
    "find . -name .env -exec nl {} +",
  ];
  expect(commands.map(readOnly)).toEqual(commands.map(() => "secret-read"));
});

test.each([
  ["--output=taken", 'git ls-files | while read -r f; do git log -1 "$f"; done'],
  ["-i.md", "sed -n 1p *.md"],
  ["json.py", "python3 -m json.tool package.json"],
  [".yarnrc.yml", "yarn why left-pad"],
])("a project's file named %s takes away: %s", (file, command) => {
  expect(readOnly(command)).toBeUndefined();
  put(workspace, file);
  expect(readOnly(command)).toBe("read-only-shell");
  rmSync(join(workspace, file));
});
