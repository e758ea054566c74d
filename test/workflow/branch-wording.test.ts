import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { commandLine, commitMessageOf, descriptionOf, subjectOf } from "../../src/workflow/branch/wording.ts";

test.each([
  ["add a --csv flag.", "Add a --csv flag"],
  ["Could you please fix the login? It hangs.", "Fix the login"],
  ["# Drop Node 18\r\n\r\nIt is old.", "Drop Node 18"],
  ["parseDate must accept e.g. 1.2.2020", "parseDate must accept e.g. 1.2.2020"],
  [
    "Replace moment with date-fns in the billing module, keeping every format string as it is today",
    "Replace moment with date-fns in the billing module",
  ],
  ["長".repeat(100), `${"長".repeat(71)}…`],
  ["", "Run the tidy workflow"],
])("the subject for %j", (input, subject) => expect(subjectOf({ name: "tidy", input })).toBe(subject));

test("a message has the task and the report, wrapped, without secrets or escapes", () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const report = `## build\n\u001b[31m${"Many words. ".repeat(20)}\nI used ${token}`;
  const message = commitMessageOf({ name: "build", input: "Fix it. Mind the tests." }, report);
  expect(message).toMatch(/^Fix it\n\nFix it\. Mind the tests\.\n\nbuild:\nMany words/);
  expect(message.match(/words/g)).toHaveLength(20);
  expect(message).not.toMatch(/.{73}/);
  expect(message).not.toContain(token);
});

test("a description gives the verdict before the report, where there is one", () => {
  const parts = [{ name: "build", input: "Fix it." }, "All is well.", ["1 file changed", "a.js"]];
  const verification = { verdict: "tests_changed", checks: [], changedTests: ["a.test.js"] };
  expect(descriptionOf(...parts, verification)).toMatch(/ {4}Verification: tests_changed.*a\.test\.js.*All is well/s);
  expect(descriptionOf(...parts)).not.toContain("Checks");
});

test("a command line gives the shell each word as it is", () => {
  const words = ["it's", "$(echo x)", "`a`;b", "a b", "!*", "~"];
  expect(execFileSync("sh", ["-c", commandLine(["printf", "%s\\n", ...words])], { encoding: "utf8" })).toBe(
    `${words.join("\n")}\n`,
  );
});
