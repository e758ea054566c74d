import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { SCHEMAS } from "../../scripts/schemas.ts";
import { parseYaml } from "../../src/formats/yaml.ts";
import { settingsFile } from "../../src/settings/schema.ts";
import { workflowFile } from "../../src/workflow/definition/schema.ts";
import { ROOT } from "../support/world.ts";

const ajv = new Ajv({ allErrors: true, strictTypes: false });
const KINDS = {
  workflow: { ours: workflowFile, validate: ajv.compile(SCHEMAS["workflow.schema.json"]) },
  settings: { ours: settingsFile, validate: ajv.compile(SCHEMAS["crew.schema.json"]) },
};
const read = (file) => readFileSync(join(ROOT, file), "utf8");
const faultsOf = (kind, value) => (KINDS[kind].validate(value) ? "" : ajv.errorsText(KINDS[kind].validate.errors));

/** The kind of file that an example is, or is a part of. Presets and GitHub's workflows are neither. */
function placed(value) {
  const keys = Object.keys(value);
  if (keys.includes("steps") || keys.includes("inputs")) return ["workflow", { steps: {}, ...value }];
  if (Object.values(value).every((step) => step?.task ?? step?.run ?? step?.approve))
    return ["workflow", { steps: value }];
  return keys.some((key) => key in settingsFile.shape) && !keys.includes("jobs") ? ["settings", value] : undefined;
}

test("every bundled workflow and every example in the manual is valid", () => {
  const bundled = globSync("workflows/*.yaml", { cwd: ROOT }).map((file) => [file, read(file)]);
  const documented = ["README.md", ...globSync("docs/*.md", { cwd: ROOT })].flatMap((page) =>
    [...read(page).matchAll(/^ *```ya?ml\n(?!---)(.*?)^ *```/gms)].map(([, text]) => [page, text]),
  );
  const examples = [...bundled, ...documented].flatMap(([where, text]) => {
    const [kind, value] = placed(parse(text)) ?? [];
    return kind ? { where, kind, faults: faultsOf(kind, value) } : [];
  });
  expect(examples.filter(({ faults }) => faults)).toEqual([]);
  for (const kind of Object.keys(KINDS)) expect(examples.filter((it) => it.kind === kind).length).toBeGreaterThan(3);
});

test.each([
  ["workflow", "steps: { a: { task: t, needs: 'b, c', check: npm test, loop: b, concurrency: '2' } }", true],
  [
    "workflow",
    "inputs: { a: 3, b: text, c: { default: 3 }, d: { required: true }, e: }\nsteps: { a: { run: ls } }",
    true,
  ],
  ["workflow", "steps: { a: { task: t, needs: [1], label: 2024, modelId: } }", true],
  ["workflow", "steps: { a: { task: t, presett: anvil } }", false],
  ["workflow", "steps: { a: { task: t, isolation: docker } }", false],
  ["workflow", "steps: { a: { task: t, concurrency: many } }", false],
  ["workflow", "steps: { a: { task: t, check: { retries: 1 } } }", false],
  ["workflow", "description: no steps", false],
  ["settings", "checks: npm test\nguard: { deny: [Bash(ls)] }\nhooks: { PreToolUse: [./check.sh] }\nlimits:", true],
  ["settings", "limits: { maxCost: -1 }", false],
  ["settings", "concurency: 2", false],
])("the %s schema and the crew agree on %j", (kind, text, isValid) => {
  const reading = expect(() => parseYaml(text, KINDS[kind].ours));
  (isValid ? reading.not : reading).toThrow();
  expect(faultsOf(kind, parse(text))).toEqual(isValid ? "" : expect.stringContaining("must"));
});
