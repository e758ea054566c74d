import { expect, test } from "vitest";
import { historyFor } from "../../../src/cline/messages/portable-history.ts";
import { readStreamEvent } from "../../../src/cline/provider/stream-events.ts";
import { callId } from "../../../src/context/ids.ts";
import { FinalReport } from "../../../src/crew/child/final-report.ts";

const LONG = "Three callers pass a null, and the second of them crashes. ".repeat(4).trim();
const CHINESE = "解析器在文件末尾没有换行符时会丢掉最后一行。".repeat(3);

test.each([
  ["a sign-off", ["Looking.", LONG], "Done.", [LONG, "Done."]],
  ["one in another language", [CHINESE], "报告见上。", [CHINESE, "报告见上。"]],
  ["a silent call in between", [LONG, ""], "Fertig.", [LONG, "Fertig."]],
  ["a pointer to a short report", ["No bugs."], "See my report above.", ["No bugs.", "See my report above."]],
  [
    "a pointer with a long summary",
    [LONG.repeat(8)],
    `See above. ${LONG.repeat(3)}`,
    [LONG.repeat(8), `See above. ${LONG.repeat(3)}`],
  ],
  ["a short answer after a word on a call", ["Let me count them."], "42", ["42"]],
  ["an answer that only looks like a pointer", ["Testing."], "Values above 10 fail.", ["Values above 10 fail."]],
  ["a full answer after long notes", [LONG], LONG.toUpperCase(), [LONG.toUpperCase()]],
  ["a plan from long before", [LONG, "", "", "", ""], "Done.", ["Done."]],
])("the report after %s", (_, earlier, last, expected) => {
  const report = new FinalReport();
  for (const text of earlier) report.wentOn(text);
  expect(report.endingWith(last)).toBe(expected.join("\n\n"));
});

test("a report outlasts the mending of a failed check", () => {
  const report = new FinalReport();
  report.endingWith(LONG);
  report.wentOn("");
  expect(report.endingWith("Mended.")).toBe(`${LONG}\n\nMended.`);
});

test("another model's calls get ids that are plain and unique, and that a recall still finds", () => {
  const use = { type: "tool_use", id: "functions.run_commands:0", name: "run_commands", input: {}, signature: "s" };
  const result = { type: "tool_result", tool_use_id: use.id };
  const step = [
    { role: "assistant", content: [{ type: "thinking" }, use, use], modelInfo: { provider: "a", id: "m" } },
    { role: "user", content: [result, result] },
  ];
  const history = Array(40).fill(step).flat();
  expect(historyFor({ providerId: "a", modelId: "m" }, history)).toEqual(history);

  const blocks = historyFor({ providerId: "b", modelId: "m" }, history).flatMap(({ content }) => content);
  const uses = blocks.filter(({ type }) => type !== "tool_result");
  expect(new Set(uses.map(({ id }) => id)).size).toBe(80);
  expect(blocks.flatMap(({ tool_use_id }) => tool_use_id ?? [])).toEqual(uses.map(({ id }) => id));
  for (const renamed of uses) {
    expect(renamed).toEqual({ ...use, id: expect.stringMatching(/^[a-z0-9]{9,10}$/i), signature: undefined });
    expect(callId({ use: renamed })).toBe(callId({ use }));
  }
});

test.each([
  [": PROCESSING", false],
  ['data: {"type":"ping"}', false],
  ['data: {"type":"response.in_progress"}', false],
  ['data: {"choices":[]}', false],
  ['data: {"choices":[{"delta":{"role":"assistant","content":"","tool_calls":[]}}]}', false],
  ['data: {"candidates":[{"content":{"parts":[{"text":""}]}}]}', false],
  ['{"done":false,"message":{"role":"assistant","content":""}}', false],
  ['data: {"choices":[{"delta":{"reasoning_content":"Hm"}}]}', true],
  ['data: {"type":"response.web_search_call.searching"}', true],
  ['data: {"answer":"in a format that we do not know"}', true],
])("%s brings content: %s", (line, hasContent) => {
  expect(readStreamEvent(line).hasContent).toBe(hasContent);
});
