import * as fc from "fast-check";
import { expect, test } from "vitest";
import { describeAccess } from "../../src/catalog/access.ts";
import { parsePreset } from "../../src/catalog/definitions.ts";
import { createProgram } from "../../src/cli/program.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { withoutBlanks } from "../../src/formats/blanks.ts";
import { shapeOf } from "../../src/formats/shape.ts";
import { loadSettings } from "../../src/settings/load.ts";
import { parsePolicy } from "../../src/settings/policy-parser.ts";
import { settingsFile } from "../../src/settings/schema.ts";
import { TOOLS } from "../../src/tools/definitions.ts";
import { parseWorkflow } from "../../src/workflow/definition/catalog.ts";
import { workflowFile } from "../../src/workflow/definition/schema.ts";
import { folderWith } from "../support/folder.ts";

const BLANKS = ["", " ~", " null", ' ""', " '  '", " # later", " {}"];

/** YAML in which random keys of `schema`, at any depth, are there and say nothing. */
function blankYaml(schema, indent = "", but = []) {
  const { fields, value } = shapeOf(schema);
  const entries = Object.entries(value ? { some: value } : fields).filter(([key]) => !but.includes(key));
  const entryOf = ([key, field]) => {
    const { types, item, value } = shapeOf(field);
    const isSection = types.has("object") || (value && !shapeOf(value).types.has("unknown"));
    return fc
      .oneof(
        fc.constantFrom(...BLANKS, ...(item ? [`\n${indent}  -\n${indent}  - ""`, ' [~, ""]'] : [])),
        ...(isSection
          ? [fc.constant(`\n${indent}  # key: 1`), blankYaml(field, `${indent}  `).map((text) => `\n${text}`)]
          : []),
      )
      .map((text) => `${indent}${key}:${text}`);
  };
  return fc
    .subarray(entries)
    .chain((chosen) => fc.tuple(...chosen.map(entryOf)))
    .map((lines) => lines.join("\n"));
}

const OWN = `concurrency: 3
fallbackModels: [spare]
approvals: ask
limits: { maxCost: 5 }
conversation: { maxTokens: 900 }
remote: { url: "ws://mine", token: t }
worktrees: { link: [vendor], prepare: make }
context: { enabled: false, models: { some: { compactAt: 0.5 } } }`;

function loader() {
  const { at, write } = folderWith();
  return (global, project, trusted = false) => {
    write("global.yaml", global);
    write("project.yaml", project);
    return loadSettings({
      globalFile: at("global.yaml"),
      projectFiles: [at("project.yaml")],
      isTrusted: () => trusted,
      env: {},
    });
  };
}

test("blank settings, at any depth and in any file, leave the defaults and the user's own values in force", async () => {
  const load = loader();
  const [defaults, own] = [load("", ""), load(OWN, "")];
  await fc.assert(
    fc.property(blankYaml(settingsFile), fc.boolean(), (text, trusted) => {
      expect(load(text, text, trusted)).toStrictEqual(defaults);
      expect(load(OWN, text, trusted)).toStrictEqual(own);
      expect(parsePolicy("crew.yaml", text)).toEqual({});
    }),
    { seed: 14, numRuns: 200 },
  );
});

test("a blank beside a value changes only that value, and a typed 0 or [] is meant", () => {
  const load = loader();
  const own = load(OWN, "");
  const project =
    "limits:\n  maxCost:\n  maxTokens: 7\nremote:\n  url:\n  token: new\ncontext:\n  models:\n    some:\n      compactAt:\n      enabled: true";
  expect(load(OWN, project, true)).toMatchObject({
    limits: { ...own.limits, maxTokens: 7 },
    remote: { url: "ws://mine", token: "new" },
    context: { models: { some: { compactAt: 0.5, enabled: true } } },
  });
  expect(load(OWN, "remote: { url: ws://other, token: }", true).remote).toEqual({ url: "ws://other" });
  expect(load("concurrency:\nconcurrency: 2\nconcurrency:", "").concurrency).toBe(2);
  expect(load(OWN, "worktrees: { link: [] }", true).worktrees.link).toEqual([]);
  expect(() => load("conversation:\n  maxCost: 0", "")).toThrow(/:2: conversation.maxCost/);
  expect(() => load("concurency:", "")).toThrow(/unknown key/);
  expect(() => load("guard:\n  deny:\n    -\n    - nonsense", "")).toThrow(/:4: guard.deny/);
  expect(parsePolicy("f", "guard:\n  deny:\n    -\n    - rule:\n    - Bash(x)")).toEqual({
    guard: { deny: [{ rule: "Bash(x)" }] },
  });
});

test("blank keys of a workflow's step are absent, and a blank task is refused", async () => {
  const stepsOf = (text) => parseWorkflow(`name:\ninput: ""\nsteps:\n  a:\n${text}`, { name: "w" }).steps;
  const step = shapeOf(workflowFile.shape.steps).value;
  await fc.assert(
    fc.property(blankYaml(step, "    ", ["task", "instructions"]), (text) => {
      expect(stepsOf(`    task: x\n${text}`)).toStrictEqual(stepsOf("    task: x"));
    }),
    { seed: 14, numRuns: 100 },
  );
  expect(() => stepsOf('    task: ""')).toThrow("steps.a.task: required");
});

const preset = (fields, maker) => parsePreset(`---\n${fields}\n---\nWork.`, { path: "a.md", name: "a", maker });

test.each(BLANKS)("frontmatter keys given as%s are absent", (blank) => {
  const keys =
    "name description modelId providerId model cwd isolation maxTokens maxTurns shell permission readonly fallbackModels";
  expect({ ...preset(keys.replace(/ |$/g, `:${blank}\n`)) }).toEqual({ ...preset("") });
});

test.each(["tools: []", 'tools: ""', "tools:\n  -", "tools: {}", "tools:\n  read:", 'allowedTools: " "'])(
  "an allowlist that is written as empty allows nothing: %j",
  (fields) => {
    for (const maker of [undefined, "claude", "copilot"])
      expect(describeAccess(preset(fields, maker).access)).toBe("no tools");
  },
);

test("what a model fills its unwanted options with is absent, unless it has a meaning", () => {
  const read = (name, input) => TOOLS[name].input.parse(withoutBlanks(input, TOOLS[name].input, "model"));
  for (const filler of [null, "", " \n", {}, [], [""], [null], 0]) {
    const filled = Object.fromEntries(Object.keys(TOOLS.start_subagent.input.shape).map((key) => [key, filler]));
    expect(read("start_subagent", { ...filled, task: "x" })).toStrictEqual({ task: "x" });
  }
  const outputSchema = { const: "", default: null, properties: {}, required: [], minimum: 0 };
  const fallbackModels = [{ providerId: "", modelId: "" }, "m"];
  expect(
    read("start_subagent", { task: "x", maxCost: "0", notifyParent: false, outputSchema, fallbackModels }),
  ).toEqual({
    task: "x",
    notifyParent: false,
    outputSchema,
    fallbackModels: ["m"],
  });
  expect(read("wait_subagents", { sessionIds: [""], timeoutSeconds: 0 })).toEqual({ timeoutSeconds: 0 });
  expect(read("save_handoff", { path: "a", content: "" })).toEqual({ path: "a", content: "" });
  expect(() => read("start_subagent", { task: "x", maxCost: -1 })).toThrow();
});

test("a blank flag or argument is not given", () => {
  const given = (name, ...words) => {
    const program = createProgram(resolvePaths({}));
    const command = program.commands.find((it) => it.name() === name);
    command
      .action(() => {})
      .exitOverride()
      .configureOutput({ writeErr() {} });
    program.parse([name, ...words], { from: "user" });
    return [command.opts(), ...command.processedArgs];
  };
  expect(given("run", "--budget", "", "--max-tokens=", "--model", " ", "-w", "", "x")).toEqual([{}, ["x"]]);
  expect(given("run", "--budget", "2", "--budget", "", "--resume", "")).toEqual([{ budget: 2, resume: true }, []]);
  expect(given("report", "", "--out", "")).toEqual([{ out: "crew-report.html" }, undefined]);
  expect(() => given("log", "")).toThrow("missing required argument 'id'");
  expect(() => given("run", "--budget", "0")).toThrow("above 0");
});
