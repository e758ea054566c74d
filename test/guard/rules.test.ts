import { afterAll, describe, expect, test } from "vitest";
import { RULES } from "../../src/guard/rules/index.ts";
import { commandsIn, guardedProject } from "../support/guarded-project.ts";

const { ruleFor, remove } = guardedProject();
afterAll(remove);

const verdicts = (commands, terms) => Object.fromEntries(commands.map((command) => [command, ruleFor(command, terms)]));
const all = (commands, rule) => Object.fromEntries(commands.map((command) => [command, rule]));

describe.each(RULES)("$id", ({ id, stops, passes }) => {
  const terms = { isDetached: id === "publish" };

  test("stops its examples", () => {
    expect(stops.length).toBeGreaterThan(1);
    expect(verdicts(stops, terms)).toEqual(all(stops, id));
  });

  test("lets its look-alikes pass", () => {
    expect(passes.length).toBeGreaterThan(1);
    expect(verdicts(passes, terms)).toEqual(all(passes, undefined));
  });
});

test("every harmful command is stopped by a rule, and none for being unreadable", () => {
  const commands = commandsIn("harmful.txt");
  expect(commands.length).toBeGreaterThan(200);
  const ids = RULES.map(({ id }) => id);
  expect(commands.filter((command) => !ids.includes(ruleFor(command)))).toEqual([]);
});

test("no harmless look-alike is stopped", () => {
  const commands = commandsIn("harmless.txt");
  expect(commands.length).toBeGreaterThan(200);
  expect(verdicts(commands)).toEqual(all(commands, undefined));
});
