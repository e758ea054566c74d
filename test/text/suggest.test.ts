import { expect, test } from "vitest";
import { openingOf } from "../../src/catalog/opening.ts";
import { nearest } from "../../src/text/suggest.ts";

const NAMES = "oracle anvil code-reviewer maxTokens maxCost timeoutSeconds retries a notes/plan.md notes/x.md".split(
  " ",
);

test.each([
  ["orcale", "oracle"],
  ["Anvl", "anvil"],
  ["reviewer", "code-reviewer"],
  ["max_tokn", "maxTokens"],
  ["timeout", "timeoutSeconds"],
  ["retry", "retries"],
  ["maxTokensTotal", "maxTokens"],
  ["code-reviewer-agent", "code-reviewer"],
  ["plan.md", "notes/plan.md"],
  ["notes/plan.txt", "notes/plan.md"],
])("%s is near %s", (typed, name) => expect(nearest(typed, NAMES)).toBe(name));

test.each(["", "b", "zebra", "maxTurns", "max", "explorer", "notes/y.md", "notes/todo.md", "x".repeat(1e6)])(
  "nothing is suggested for a far name (%#)",
  (typed) => expect(nearest(typed, NAMES)).toBeUndefined(),
);

test.each([
  ["You find **slow** queries\nin logs.\n\nMore.", "You find slow queries in logs."],
  ["<!-- draft -->\n# Tuner\n\n---\n\n```\ncode\n```\n<role>\nYou tune.\n</role>", "You tune."],
  ["# Tuner\n## Steps", "Tuner"],
  ["word ".repeat(9000), `${"word ".repeat(40).slice(0, 199)}…`],
])("a description is taken from the opening (%#)", (body, description) =>
  expect(openingOf(body, "a.md")).toBe(description),
);
