// Keeps the manual in step with the schemas. `npm test -- reference --update` writes docs/commands.md anew.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import * as z from "zod";
import { createProgram } from "../../src/cli/program.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { startFields } from "../../src/crew/admission/start-fields.ts";
import { DEFAULT_SETTINGS, settingsFile } from "../../src/settings/schema.ts";
import { TOOLS } from "../../src/tools/definitions.ts";
import { workflowFile } from "../../src/workflow/definition/schema.ts";
import { ROOT } from "../support/world.ts";

// The real one is right only in a built file.
vi.mock("../../src/cline/files/package.ts", async () => ({ PACKAGE_ROOT: (await import("../support/world.ts")).ROOT }));

const PAGES = ["README.md", "CONTRIBUTING.md", ...globSync("docs/*.md", { cwd: ROOT })];
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const namesIn = (cell) => [...cell.matchAll(/`(\w+)\??`/g)].map(([, name]) => name);
const program = createProgram(resolvePaths({}));

/** The rows of the table on a page whose first heading is `heading`, as lists of cells. */
function table(page, heading) {
  const found = read(page)
    .split("\n\n")
    .find((block) => block.startsWith(`| ${heading} `));
  const rows = found.trim().split("\n").slice(2);
  return rows.map((row) =>
    row
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}
const keysOf = (rows) => rows.flatMap(([cell]) => namesIn(cell)).sort();

test("the tools and their inputs are those of the definitions", () => {
  const rows = table("docs/tools.md", "Tool");
  expect(keysOf(rows)).toEqual(Object.keys(TOOLS).sort());
  const limits = Object.keys(DEFAULT_SETTINGS.limits);
  const options = keysOf(table("docs/tools.md", "Option of `start_subagent`"));
  for (const [tools, input] of rows) {
    const said = [
      ...namesIn(input),
      ...(input.includes("[limits]") ? limits : []),
      ...(input.includes("options below") ? options : []),
    ];
    for (const tool of namesIn(tools)) expect(said.sort(), tool).toEqual(Object.keys(TOOLS[tool].input.shape).sort());
  }
});

test("the settings and their defaults are those of the schema", () => {
  const rows = table("docs/settings.md", "Key");
  expect(keysOf(rows)).toEqual(Object.keys(settingsFile.shape).sort());
  for (const [cell, shown] of rows) {
    const value = DEFAULT_SETTINGS[namesIn(cell)[0]];
    if (value !== undefined && typeof value !== "object") expect(shown.replaceAll("`", ""), cell).toBe(String(value));
  }
  const nested = (schema) =>
    Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => [key, ...nested(inner.items ?? inner)]);
  const manual = PAGES.map(read).join("\n");
  const keys = nested(z.toJSONSchema(settingsFile, { unrepresentable: "any" }));
  expect(keys.length).toBeGreaterThan(rows.length);
  expect(keys.filter((key) => !new RegExp(`[\`.]${key}[\`:]|^\\s*(- )?${key}:`, "m").test(manual))).toEqual([]);
});

test("the limits are the defaults in force", () => {
  const limitsIn = (heading) =>
    Object.fromEntries(
      table("docs/supervision.md", heading).map(([name, value]) => [
        namesIn(name)[0],
        Number(value.replace(/[$,]/g, "")),
      ]),
    );
  expect(limitsIn("Per subagent")).toEqual(DEFAULT_SETTINGS.limits);
  expect(limitsIn("Per conversation")).toEqual(DEFAULT_SETTINGS.conversation);
});

test("a workflow step's keys are those of the schema", () => {
  const own = Object.keys(workflowFile.shape.steps.valueType.shape).filter((key) => !(key in startFields));
  expect(keysOf(table("docs/workflows.md", "Key"))).toEqual(own.sort());
});

test("the page of commands is what the program declares", async () => {
  const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
  function entries(command, above) {
    const words = `${above} ${command.name()}`;
    const operands = command.registeredArguments.map((it) => {
      const name = it.name() + (it.variadic ? "..." : "");
      return it.required ? ` <${name}>` : ` [${name}]`;
    });
    const flags = command.options.map(
      ({ flags, description, defaultValue }) =>
        `  - \`${flags}\`: ${description}${defaultValue ? `; default: ${defaultValue}` : ""}`,
    );
    const isOnlyAGroup = command.commands.length > 0 && flags.length === 0;
    return [
      ...(isOnlyAGroup ? [] : [`- \`${words}${operands.join("")}\`: ${sentence(command.description())}`, ...flags]),
      ...command.commands.flatMap((inner) => entries(inner, words)),
    ];
  }
  const sections = [...Map.groupBy(program.commands, (command) => command.helpGroup())].map(
    ([heading, commands]) =>
      `## ${heading.slice(0, -1)}\n\n${commands.flatMap((command) => entries(command, "crew")).join("\n")}\n`,
  );
  const lead =
    "# Commands\n\nThis page lists every command and flag of `crew`, for looking one up. [Your first run](first-run.md) shows the main ones\nin use. Each command also explains itself, as in `crew run --help`. The exit code is 0 for success, 1 for a failure and\n2 for wrong usage; [`crew run`](workflows.md#crew-run) has two more.\n";
  await expect([lead, ...sections].join("\n")).toMatchFileSnapshot(join(ROOT, "docs/commands.md"));
});

test.each(PAGES)("%s names only commands and flags that exist", (page) => {
  const text = read(page);
  const unknown = [];
  for (const [, line] of text.matchAll(/(?:`|^\$? ?)crew ([a-z][^`#\n]*)/gm)) {
    const words = line.replace(/"[^"]*"|'[^']*'/g, "").split(/[\s[\]]+/);
    const command = words.reduce((at, word) => at.commands.find((it) => it.name() === word) ?? at, program);
    const isKnown = (flag) => ["--help", ...command.options.map(({ long }) => long)].includes(flag);
    // Prose can begin a line with the word too.
    if (
      command === program ? text.includes(`\`crew ${line}`) : !words.filter((word) => /^--\w/.test(word)).every(isKnown)
    )
      unknown.push(`crew ${line}`);
  }
  expect(unknown).toEqual([]);
});
