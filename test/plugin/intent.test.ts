import { expect, test } from "vitest";
import { foretellsChild } from "../../src/plugin/intent.ts";

const user = (content) => ({ role: "user", content });

test.each([
  ["Use two sub-agents for this.", true],
  ["Delegate the review.", true],
  ["Run the sweep workflow over src.", true],
  ["Fix the release workflow in .github.", false],
  ["Rename the delegate class.", false],
  ["[crew] Subagent output follows.", false],
])("%s foretells a child: %s", (prompt, expected) => {
  expect(foretellsChild([user(prompt)])).toBe(expected);
});

test("what was asked before the last reply, or is only in a tool's result, foretells nothing", () => {
  const reply = { role: "assistant", content: [{ type: "tool_use", name: "read_files" }] };
  const result = user([{ type: "tool_result", content: "subagents" }]);
  expect(foretellsChild([user("Use a subagent."), reply, result])).toBe(false);
});
