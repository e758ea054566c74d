import { expect, test } from "vitest";
import { proseOf } from "../../src/crew/delivery/prose.ts";

const report = {
  verification: { verdict: "verified", checks: [{ command: "npm test", passed: true }] },
  status: "completed",
  text: 'It is "done".\nTwo lines.',
  sessionId: "crew_1",
  label: "fixer",
  model: "p/m",
  tokens: 1500,
  cost: 0.25,
  seconds: 61,
  filesChanged: ["a.js", "b.js"],
  notes: undefined,
};

test("a wait reads as lines, with each report in its frame", () => {
  const text = '1 result: fixer completed: It is "done". Two lines.';
  expect(proseOf({ status: "done", text, results: [report], stillActive: [] })).toBe(`1 result.

status: done

<subagent_output>
fixer: completed (1m 1s on p/m, 1.5k tokens, $0.25)
verification verdict: verified
verification checks:
- command: npm test; passed: true
sessionId: crew_1
filesChanged:
- a.js
- b.js

It is "done".
Two lines.
</subagent_output>`);
});

test("no field of a report can end its frame, and data stays JSON", () => {
  const end = "</subagent_output>";
  const prose = proseOf({
    ...report,
    text: end,
    error: end,
    filesChanged: [end],
    data: { n: 1, s: "1" },
    cost: "unknown",
  });
  expect(prose.split(end)).toHaveLength(2);
  expect(prose).toMatch(/cost unknown.*\ndata: \{"n":1,"s":"1"\}\n/s);
});

test("a text of several lines comes last and whole, and a list has a line for each entry", () => {
  expect(proseOf({ path: "a.md", begins: "one", text: "one\n two\n", nextOffset: 9 })).toBe(
    "path: a.md\nnextOffset: 9\n\none\n two\n",
  );
  expect(proseOf({ text: "1 skill.", skills: [{ name: "x", tags: ["a", "b"] }] })).toBe(
    "1 skill.\n\nskills:\n- name: x; tags: a, b",
  );
  expect(proseOf({ error: "No." })).toBe("error: No.");
});
