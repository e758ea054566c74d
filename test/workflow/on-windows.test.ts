// The platform is passed as data: none of this runs on Windows.
import { lstatSync, readlinkSync, symlinkSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { expect, test, vi } from "vitest";
import { checkOf } from "../../src/workflow/run/check-command.ts";
import { Checkout } from "../../src/worktree/checkout.ts";
import { provideIgnoredFiles } from "../../src/worktree/ignored-files.ts";
import { BARE, repositoryWith } from "../worktree/repository.ts";

vi.mock("node:fs/promises", { spy: true });

const check = (run, input) => checkOf({ run }, { input, steps: {} }, "win32");
const VALUE = "$" + "{env:CREW_VALUE_1}";

test.each([
  ["npm start -- {{input}}", `npm start -- "${VALUE}"`, 'npm start -- "a `$b"'],
  ["node {{input}}.js; echo 'x'", `node "${VALUE}.js"; echo 'x'`, `node "a \`$b.js"; echo 'x'`],
  ['grep "is {{input}}" f', `grep "is ${VALUE}" f`, 'grep "is a `$b" f'],
  ["grep 'it''s $1 {{input}}'", `grep "it's \`$1 ${VALUE}"`, 'grep "it\'s `$1 a `$b"'],
])("a value reaches PowerShell in a variable: %s", (run, command, shown) => {
  expect(check(run, "a $b")).toMatchObject({ command, shown, variables: { CREW_VALUE_1: "a $b" } });
});

test.each(["a&b", 'a"b', "%PATH%", "a\nb", "a b\\", ""])(
  "%j is refused as a value, and is left to scripts",
  (input) => {
    expect(() => check("npm test -- {{input}}", input)).toThrow("Windows cannot pass it on unchanged");
    expect(check("node check.js", input).variables.CREW_INPUT).toBe(input);
  },
);

test.each([
  "iex {{input}}",
  "echo {{input}} | Invoke-Expression",
  "cmd.exe /c {{input}}",
  ". {{input}}",
  "& {{input}}",
])("a check that would run its value is refused: %s", (run) =>
  expect(() => check(run, "x")).toThrow(/cannot take a value|program to run/),
);

test("a worktree's ignored files need no symbolic link", async () => {
  const { user, open } = repositoryWith({ ".gitignore": "node_modules/\nvendor/\n", "pkg/i.js": "old" });
  user.write({ "node_modules/dep/i.js": "dep", "node_modules/.bin/dep.cmd": "shim", "vendor/v.js": "v" });
  for (const folder of ["node_modules", "vendor"]) symlinkSync("../pkg", user.at(`${folder}/pkg`));
  symlinkSync("nowhere", user.at("node_modules/broken"));
  const child = await open("one", BARE);
  const [from, to] = await Promise.all(
    [user, child].map(({ at }) => Checkout.around(at(), { PATH: process.env.PATH })),
  );
  await provideIgnoredFiles(from, to, { link: ["node_modules"], copy: ["vendor"] }, "win32");

  expect(symlink.mock.calls.map(([, , type]) => type)).toEqual(["junction", "junction", "junction"]);
  expect(lstatSync(child.at("node_modules/.bin/dep.cmd")).isFile()).toBe(true);
  expect(["node_modules/dep/i.js", "node_modules/.bin/dep.cmd", "vendor/v.js"].map(child.read)).toEqual([
    "dep",
    "shim",
    "v",
  ]);
  for (const folder of ["node_modules", "vendor"])
    expect(readlinkSync(child.at(`${folder}/pkg`))).toBe(child.at("pkg"));
});
