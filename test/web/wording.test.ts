import { expect, test } from "vitest";
import { callNoteOf, remarkOf, subjectOf } from "../../src/web/page/format.ts";
import { stillHolds } from "../../src/web/page/outcome.ts";
import { filesIn } from "../../src/web/page/patch-files.ts";

test("a patch's files are titled as a person would name them", () => {
  const patch = [
    "diff --git a/old.txt b/new.txt\nsimilarity index 100%\nrename from old.txt\nrename to new.txt",
    'diff --git a/a b/c "b/caf\\303\\251"\nsimilarity index 90%\nrename from a b/c\nrename to "caf\\303\\251"\n@@ -1 +1 @@\n-x\n+rename to y',
    "diff --git a/x b/y b/x b/y\nnew file mode 100644\nindex 0..1\n--- /dev/null\n+++ b/x b/y\n@@ -0,0 +1 @@\n+z",
    'diff --git "a/q\\"\\n" "b/q\\"\\n"\nGIT binary patch\nliteral 1\n',
  ];
  expect(filesIn(patch.join("\n"))).toEqual([
    { name: "old.txt → new.txt", body: "Only its name has changed.", size: "+0 −0" },
    { name: "a b/c → café", body: "@@ -1 +1 @@\n-x\n+rename to y", size: "+1 −1" },
    { name: "x b/y", body: "new file mode 100644\n@@ -0,0 +1 @@\n+z", size: "+1 −0" },
    { name: 'q"\\n', body: "A binary file.", size: "+0 −0" },
  ]);
});

test.each([
  [{ status: "completed" }, ""],
  [
    { status: "completed", verification: { verdict: "tests_changed" }, worktree: "unmerged" },
    "unmerged, tests changed",
  ],
  [{ status: "completed", hasLost: true }, "not chosen"],
  [{ status: "completed", undone: true }, "undone"],
  [{ status: "failed", endedBy: "denied" }, "denied"],
  [{ status: "running", activity: "thinking", worktree: "unmerged" }, "thinking"],
])("the list says of %j: %s", (run, remark) => expect(remarkOf(run)).toBe(remark));

test.each([
  ["a refused merge", { action: "merge", failed: true }, {}, 0, true],
  ["a refused merge, after a rebase", { action: "merge", failed: true }, {}, 1, false],
  ["a merge", { action: "merge" }, { worktree: "merged" }, 1, true],
  ["a merge that was undone elsewhere", { action: "merge" }, { worktree: "merged", undone: true }, 2, false],
  ["an undo", { action: "undo" }, { undone: true }, 1, true],
  ["an undo that was redone elsewhere", { action: "undo" }, {}, 2, false],
  ["a redo, once the run works again", { action: "redo" }, { status: "running" }, 1, false],
  ["an approval", { action: "approve" }, {}, 1, false],
])("the answer to %s is shown only while it is true", (_, outcome, run, deeds, holds) => {
  const status = "completed";
  expect(stillHolds({ status, failed: false, deeds: 0, ...outcome }, { status, ...run }, deeds)).toBe(holds);
});

test("the banner names an edit by its file", () => {
  expect(subjectOf({ text: 'editor: {"path":"a.js","old_text":"1","new_text":"2"}' })).toBe("Edit: a.js");
  expect(subjectOf({ text: "Go on?\n\n## plan", gate: {} })).toBe("Go on?");
});

test("a call has failed only where nobody stopped or denied it", () => {
  const noteOf = (text) => callNoteOf({ text, failed: true }, false);
  expect(["Command exited with code 1\nThe user denied this call", "Command was stopped"].map(noteOf)).toEqual([
    "failed",
    "stopped",
  ]);
  expect([callNoteOf(undefined, true), callNoteOf(undefined, false)]).toEqual(["", "stopped"]);
});
