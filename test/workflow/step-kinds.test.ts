import { expect, test } from "vitest";
import { describeEvent } from "../../src/view/run-log.ts";
import { parseWorkflow } from "../../src/workflow/definition/catalog.ts";
import { checkCondition, holds } from "../../src/workflow/definition/condition.ts";
import { Graph } from "../../src/workflow/definition/graph.ts";
import { inputsOf } from "../../src/workflow/definition/inputs.ts";
import { withPlanGate } from "../../src/workflow/definition/plan-gate.ts";
import { jsonIn } from "../../src/workflow/run/printed-json.ts";

const parse = (text) => parseWorkflow(text, { path: "w.crew.yaml", source: "global", name: "w" });

function faultOf(text) {
  try {
    parse(text);
  } catch (error) {
    return `${error.line}: ${error.message}`;
  }
}

test.each([
  ["b:\n    run: ls\n    task: x", /^5: .*run cannot have task/],
  ["b:\n    run: ls\n    approve: Go?", /^5: .*run cannot have approve/],
  ["b:\n    approve: Go?\n    foreach: [1]", /^5: .*approve cannot have foreach/],
  ["b: { run: 'sh -c {{steps.a.text}}' }", /^3: .*would be run as code/],
  ["b: { run: 'echo {{inputs.x}}' }", /^3: .*inputs.x\}\} is not declared/],
  ["b: { run: 'echo {{steps.a.exitCode}}' }", /^3: .*must end in .text or .status/],
  ["b:\n    task: x\n    if: steps.aa.text == ''", /^5: .*no step "aa". Did you mean "a"/],
  ["b:\n    task: x\n    if: steps.a.data.ok", /^5: .*"a" has no outputSchema/],
  ["b:\n    task: x\n    if: inputs.x == ''", /^5: .*inputs.x is not declared/],
  ["b: { task: x, if: steps.b.text == '' }", /^3: .*cycle/],
  ["b: { task: x, if: !steps.a.ok }", /^3: .*in quotes/],
  ["b:\n    run: ls\n    foreach: steps.a.text", /^5: .*needs a list.*steps.a.data/],
  ["b: { run: ls }\n  c: { approve: Go?, needs: b, loop: b }", /^4: .*only to a subagent/],
])("a fault is named with its line: %s", (step, fault) => {
  expect(faultOf(`steps:\n  a: { task: x }\n  ${step}`)).toMatch(fault);
});

test("conditions and commands are read as they are typed", () => {
  const { steps } = parse(`steps:
  a:
    run: ! grep -q TODO a.js
  unit-tests:
    run: [ -f a.js ] && echo "found: a.js"
  c:
    if: !steps.a.text.contains("steps.c.text") && steps["unit-tests"].exitCode == 0
    approve: Close #12?
  d: { run: true, if: false }`);
  expect(Object.values(steps).map((step) => [step.run ?? step.approve, step.if])).toEqual([
    ["! grep -q TODO a.js", undefined],
    ['[ -f a.js ] && echo "found: a.js"', undefined],
    ["Close #12?", '!steps.a.text.contains("steps.c.text") && steps["unit-tests"].exitCode == 0'],
    ["true", "false"],
  ]);
  expect(new Graph(steps).waitsFor("c")).toEqual(["a", "unit-tests"]);
});

test.each([
  ['"$PYTHON" -m pytest "my tests"'],
  ['"$HOME"/bin/lint "a"'],
  ["'x' == input || input == 'y'"],
  ['git commit -m "Fix #12"'],
  ["! grep -q 'a #b' notes  # It's gone.", "! grep -q 'a #b' notes"],
  ['make "all" # Not "clean".', 'make "all"'],
  ["make # Don't stop.", "make"],
  ['"grep -q "a b" "c""', 'grep -q "a b" "c"'],
  ['"make" # Not "clean".', "make"],
])("quotes and a # in code mean what they do in a shell: %s", (typed, meant = typed) => {
  const { a, b } = parse(
    `steps:\n  a:\n    run: ${typed}\n    if: ${typed}\n  b:\n    task: x\n    check: ${typed}`,
  ).steps;
  expect([a.run, a.if, b.check.run]).toEqual([meant, meant, meant]);
});

test.each([
  ['steps.a.status == "success"', "done, failed, skipped"],
  ['!(steps["a-b"].status in ["done", "completed"])', 'never "completed"'],
  ['steps.a.text.matches("(?i)api")', "lowerAscii"],
  ["steps.a.text ==", "not a valid CEL expression"],
  ['steps.a.text.includes("x")', "includes"],
  ["inputs.n > 2", "int(inputs.NAME)"],
  ["inputs.n", "must be true or false"],
  ['{{inputs.n}} == "1"', "without braces"],
  ['steps.unit-tests.text == ""', 'steps["unit-tests"]'],
  ['item == "a"', "whole step"],
])("a condition that could have no answer is refused: %s", (condition, fault) =>
  expect(checkCondition(condition)).rejects.toThrow(fault),
);

test("a condition reads inputs, exit codes and JSON", async () => {
  const steps = {
    a: { text: "API", exitCode: 2, status: "failed", data: { status: "open", count: 3, list: [1, { no: null }] } },
  };
  const values = { input: "", inputs: { n: "3" }, steps };
  for (const condition of [
    "steps.a.exitCode == 2 && steps.a.status == 'failed'",
    "steps.a.data.count == 3 && steps.a.data.count > 2 && steps.a.data.count >= int(inputs.n)",
    "steps.a.data.count + 1 == 4 && steps.a.data.count % 2 == 1 && 6 / steps.a.data.count == 2",
    "steps.a.data.status == 'open' && steps.a.text.matches('^A.I$')",
    "size(steps.a.data.list) == 2 && !has(steps.a.data.other)",
  ]) {
    await checkCondition(condition);
    expect([await holds(condition, values), await holds(`!(${condition})`, values)]).toEqual([true, false]);
  }
  await expect(holds("steps.a.data.other == 1", values)).rejects.toThrow("has no answer");
  await expect(holds("steps.a.data.count", values)).rejects.toThrow("neither true nor false");
});

test("an input is what was given, or else its default, and always text", () => {
  const workflow = parse(`inputs:
  issue: { required: true, description: The number }
  base: { default: main }
  depth: 2
  note: {}
steps:
  a: { task: x }`);
  expect(inputsOf(workflow, { issue: 0, base: " " })).toEqual({ issue: "0", base: "main", depth: "2", note: "" });
  expect(() => inputsOf(workflow, { issue: "" })).toThrow('w.crew.yaml:2: the input "issue" (The number) is required');
  expect(() => inputsOf(workflow, { isue: "1" })).toThrow('w.crew.yaml:1: the workflow has no input "isue". Did you');
});

test("a default keeps its digits, and a step's number is the same however it is padded", () => {
  const workflow = parse(
    "inputs:\n  a: 3.10\n  b: { default: 007 }\nsteps:\n  01: { task: x }\n  02: { task: x, needs: [01] }",
  );
  expect([inputsOf(workflow), new Graph(workflow.steps).waitsFor("2")]).toEqual([{ a: "3.10", b: "007" }, ["1"]]);
});

test("--approve-plan gates what follows the plan, once", () => {
  const gated = withPlanGate(parse("steps:\n  plan: { task: x }\n  b: { task: '{{steps.plan.text}}' }"));
  expect(new Graph(gated.steps).order).toEqual(["plan", "approve-plan", "b"]);
  expect(withPlanGate(gated)).toBe(gated);
  expect(() => withPlanGate(parse("steps:\n  a: { task: x }"))).toThrow("needs a step named plan");
});

test.each([
  ["42", 42],
  ['> app@1 list\n[warn] old\n{\n  "a": [\n    1\n  ]\n}\n[done]', { a: [1] }],
  ["[1/2] reading\n[1, 2]", [1, 2]],
  ['{"a":1}\n{"a":2}', undefined],
  ['{"a": [\n[1]', undefined],
  ["plain", undefined],
])("a command's data is the one JSON value that it printed: %j", (output, data) => {
  expect(jsonIn(output)).toEqual(data);
});

test("a gate's text is marked off in a log, and is not called a command", () => {
  const request = { kind: "approval", id: "ab12", text: "Go?\nA plan", gate: { step: "agree" } };
  expect(describeEvent({ runId: "crew_abcdef", label: "w", type: "waiting", request })).toMatch(
    /waits for you at agree:\n {2}\| Go\?\n {2}\| A plan\n {2}crew approve ab12/,
  );
});
