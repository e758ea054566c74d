import { expect, test } from "vitest";
import { toolCallOf } from "../../src/cline/messages/calls.ts";
import { editDiffOf } from "../../src/view/edit-diff.ts";

const diffOf = (tool, input) => editDiffOf(toolCallOf(tool, input).description)?.map(({ text }) => text);

test.each([
  [{ old_text: "a\nb\nc", new_text: "a\nB\nc" }, ["f", " a", "-b", "+B", " c"]],
  [{ old_text: "a\n", new_text: "a" }, ["f", " a", "-"]],
  [{ old_text: "a\n", new_text: "" }, ["f", "-a"]],
  [{ old_text: "a\r\n", new_text: "a\n" }, ["f", "-a␍", "+a"]],
  [{ old_text: null, new_text: "x\u202e\ry\n" }, ["f, as the whole file", "+x\\u202e\\u000dy"]],
  [{ new_text: "x", insert_line: 3 }, ["f, inserted at line 3", "+x"]],
])("an edit is shown as a diff (%#)", (fields, lines) => {
  expect(diffOf("editor", { path: "f", ...fields })).toEqual(lines);
});

test("a patch is shown line by line, and two long texts whole", () => {
  const patch = "*** Begin Patch\n*** Update File: f\n@@\n-a\n+b\n*** End Patch";
  for (const input of [patch, { input: patch }]) expect(diffOf("apply_patch", input)).toEqual(patch.split("\n"));
  const text = (word) => Array.from({ length: 2000 }, (_, index) => word + index).join("\n");
  expect(diffOf("editor", { path: "f", old_text: text("a"), new_text: text("b") })).toHaveLength(4001);
});

test.each([
  ["editor", { path: "f", new_text: "x", other: "y" }],
  ["editor", { path: "f", old_text: "a", new_text: "x", insert_line: 1 }],
  ["editor", { path: "f", new_text: 5 }],
  ["editor", null],
  ["run_commands", { commands: ['editor: {"path":"f","new_text":"x"}'] }],
])("a call that a diff would not show whole gets none (%#)", (tool, input) => {
  expect(diffOf(tool, input)).toBeUndefined();
});
