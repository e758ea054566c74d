import { expect, test } from "vitest";
import { Repeats } from "../../src/crew/child/repeats.ts";

/** Each round is a tool and its output, or no output where the call is refused. Gives "!" for a warning, "x" for a stop. */
function verdicts(rounds) {
  const repeats = new Repeats();
  const verdictOn = ([name, output]) => {
    if (repeats.observe([{ name, input: {} }])) return "x";
    if (output) repeats.answered(name, output);
    return repeats.needsWarning ? "!" : ".";
  };
  return rounds
    .split(" ")
    .map((round) => verdictOn(round.split(":")))
    .join("");
}

test.each([
  ["the same output", "a:1 a:1 a:1 a:1 a:1", "..!!x"],
  ["a refusal", "a a a a a", "..!!x"],
  ["changing output", "a:1 a:2 a:3 a:4 a:5 a:6", "......"],
  ["output that changes after a warning", "a:1 a:1 a:1 a:2 a:2 a:2 a:2 a:2", "..!..!!x"],
  ["another call between", "a:1 a:1 b:1 a:1 a:1", "....."],
  ["waiting", "wait_subagents:1 ".repeat(6).trim(), "......"],
])("repeating a call: %s", (_, rounds, expected) => {
  expect(verdicts(rounds)).toBe(expected);
});
