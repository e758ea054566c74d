import { expect, test } from "vitest";
import { parseWorkflow } from "../../src/workflow/definition/catalog.ts";

const faultIn = (fields) => () =>
  parseWorkflow(JSON.stringify({ steps: { a: { task: "Do it.", ...fields } } }), {
    name: "w",
    path: "w",
    source: "global",
  });

test.each([
  [{ foreach: Array(10_001).fill(1) }, /foreach: .*10000 items/],
  [{ outputSchema: { description: "x".repeat(20_001) } }, /outputSchema: is longer than 20000/],
  [{ fallbackModels: [{ providerId: "p" }] }, /fallbackModels\.0\.modelId: required/],
  [
    { fallbackModels: [{ providerId: "p", modelId: "m", efort: 1 }] },
    /unknown key "steps\.a\.fallbackModels\.0\.efort"/,
  ],
  [{ foreach: { a: 1 } }, /foreach: expected a list, a glob/],
  [{ outputSchema: "finding" }, /outputSchema: expected a JSON Schema/],
])("a key that takes several types names what is wrong with the value: %#", (fields, message) => {
  expect(faultIn(fields)).toThrow(message);
});
