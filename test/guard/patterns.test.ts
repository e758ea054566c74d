import { afterAll, expect, test } from "vitest";
import { guardedProject } from "../support/guarded-project.ts";

const { judgeCall, remove } = guardedProject();
afterAll(remove);

const judged = (command, terms) => judgeCall("run_commands", { commands: [command] }, terms);

test.each([
  'echo ["$(X)"]',
  "echo a[$(X)]b",
  "echo [`X`]",
  "echo @(a|$(X))",
  "echo {a,$(X)}",
  "v={a,$(X)}",
  "v=[$(X)]",
])("a substitution inside a pattern is judged: %s", (form) => {
  expect(judged(form.replace("X", "git reset --hard"))?.rule).toBe("git-discard");
  expect(judged(form.replace("X", "touch a"), { readOnlyShell: true })?.verdict).toBe("deny");
  expect(judged(form.replace("X", "pwd"))).toBeUndefined();
});
