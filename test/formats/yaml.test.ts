import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import * as z from "zod";
import { parseYaml } from "../../src/formats/yaml.ts";

const step = z.strictObject({
  task: z.string(),
  preset: z.string().optional(),
  needs: z.array(z.string()).optional(),
  isolation: z.enum(["none", "worktree"]).optional(),
  mayFail: z.boolean().optional(),
  maxRounds: z.int().optional(),
  outputSchema: z.record(z.string(), z.unknown()).optional(),
});
const flow = z.strictObject({ description: z.string().optional(), steps: z.record(z.string(), step) });

const CLEAN = `description: "Fixes bug #12: fast"
steps:
  Look:
    task: "{{input}} Note: look first"
  fix_It:
    task: "Fix it. user: now <example> Done"
    needs: [Look]
    isolation: worktree
    mayFail: true
    maxRounds: 2000
    outputSchema: { properties: { Max_Rounds: { default: null, enum: ["TRUE", "7"] } } }
`;

test("the keys of records, and all that a schema leaves open, stay as typed", () => {
  const { steps } = parseYaml(CLEAN, flow);
  expect(Object.keys(steps)).toEqual(["Look", "fix_It"]);
  expect(steps.fix_It.outputSchema).toEqual({ properties: { Max_Rounds: { default: null, enum: ["TRUE", "7"] } } });
});

test.each([
  ["an unquoted colon and hash", '"Fixes bug #12: fast"', "Fixes bug #12: fast"],
  ["the same with a comment", '"Fixes bug #12: fast"', "Fixes bug #12: fast  # checked"],
  ["the same on the next line", '"Fixes bug #12: fast"', "\n  Fixes bug #12: fast"],
  ["a value that starts with braces", '"{{input}} Note: look first"', "{{input}} Note: look first"],
  ["a spill", '"Fix it. user: now <example> Done"', "Fix it.\nuser: now\n<example>\nDone"],
  ["a keyword's case", "worktree", "WorkTree."],
  ["full-width letters", "worktree", "ｗｏｒｋｔｒｅｅ"],
  ["a boolean as a word", "true", "Yes"],
  ["a quoted boolean", "true", '"TRUE"'],
  ["a quoted number", "2000", '"2000"'],
  ["a grouped number", "2000", "2_000"],
  ["one item for a list", "[Look]", "Look"],
  ["snake case", "maxRounds", "Max_Rounds"],
  ["no space after a key", "isolation: ", "isolation:"],
  ["no-break spaces", / /g, "\u00A0"],
  ["tabs", /^( {2})+/gm, (indent) => "\t".repeat(indent.length / 2)],
  ["one tab among spaces", "    needs", "\tneeds"],
  ["a code fence", /^.*$/s, "```yaml\n$&```\n"],
  ["a document marker", /^/, "---\n"],
])("%s reads as the clean file does", (_, from, to) => {
  const messy = CLEAN.replace(from, to);
  expect(messy).not.toBe(CLEAN);
  expect(parseYaml(messy, flow)).toEqual(parseYaml(CLEAN, flow));
});

test.each([
  ["2000", "2,000", 10, /maxRounds: .*expected number/],
  ["[Look]", "[Look", 8, /not valid YAML/],
  ["    needs", "      needs", 7, /either a key or more of "task"/],
  ["needs", "neds", 7, /unknown key "steps.fix_It.neds". Did you mean "needs"/],
  ["  fix_It", "  Look", 5, /"steps.Look" is given twice/],
])("%s typed as %s is refused at its line", (from, to, line, message) => {
  expect(() => parseYaml(CLEAN.replace(from, to), flow)).toThrow(
    expect.objectContaining({ line, message: expect.stringMatching(message) }),
  );
});

test("aliases work, but cannot blow a file up", () => {
  expect(parseYaml("steps:\n  a: &same\n    task: x\n  b: *same", flow).steps.b).toEqual({ task: "x" });
  const bomb = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n");
  expect(() => parseYaml(`k0: &a0 x\n${bomb}`, z.object({}))).toThrow(/too large/);
});

const scraps = [..."ab1 :#'\",[]{}*\\-\t|&!", ": ", " #", "true", "Null", "task: ", "{{"];
const scrawl = (extra = []) => fc.string({ unit: fc.constantFrom(...scraps, ...extra), maxLength: 8 });

test("mending leaves what a YAML writer wrote as it is", async () => {
  const text = scrawl(["\nx"])
    .filter((it) => /[^\s\u200B\uFEFF]/.test(it))
    .map((it) => it.replaceAll("\t", "").replace(/ +$/gm, ""));
  await fc.assert(
    fc.property(text, text, text, text, (description, task, preset, need) => {
      const value = { description, steps: { a: { task, preset, needs: [need] } } };
      expect(parseYaml(stringify(value), flow)).toEqual(value);
    }),
    { seed: 6, numRuns: 1000 },
  );
});
