import { expect, test } from "vitest";
import { parsePreset } from "../../src/catalog/definitions.ts";

const presetWith = (line) =>
  line.includes("=")
    ? parsePreset(`${line}\ndeveloper_instructions = "Work."`, { path: "a.toml", source: "global", name: "a" })
    : parsePreset(`---\n${line}\n---\nWork.`, { path: "a.md", source: "global", name: "a" });

test.each([
  ["effort: max", "max"],
  ["effort: X-High", "xhigh"],
  ['model_reasoning_effort = "minimal"', "minimal"],
  ["reasoningEffort: low", "low"],
  ["thinking: off", "none"],
  ["thinking: true", "medium"],
  ["effort: inherit", undefined],
  ["effort:", undefined],
])("a preset with `%s` has the effort %s", (line, effort) => {
  expect(presetWith(line)).toMatchObject({ effort, notes: [] });
});

test.each(["effort: lots", "thinking: { budgetTokens: 9000 }"])("`%s` costs a note, not the preset", (line) => {
  expect(presetWith(line)).toMatchObject({ effort: undefined, notes: [expect.stringMatching(/a.md:2: .*Use one of/)] });
});
