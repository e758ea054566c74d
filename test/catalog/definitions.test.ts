import { expect, test } from "vitest";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { folderWith, savedAs } from "../support/folder.ts";
import { ROOT } from "../support/world.ts";

function catalogWith(files) {
  const { at, write } = folderWith(files);
  const roots = [
    { path: ROOT, source: "bundled" },
    { path: at("global"), source: "global" },
    { path: at("project"), source: "project" },
  ];
  return { ...openCatalog(roots), write };
}
const file = (frontmatter, body = "Body") => `---\n${frontmatter}\n---\n${body}`;
const names = (store) => store.list().entries.map(({ name }) => name);

test("four agents and seven skills are bundled, and all load", () => {
  const { presets, skills } = catalogWith();
  expect(presets.list().entries.map(({ name, modelId }) => `${name} ${modelId}`)).toEqual([
    "anvil anthropic/claude-opus-4.6",
    "inquisitor openai/gpt-5.4",
    "oracle anthropic/claude-opus-4.6",
    "phantom google/gemini-3-flash-preview",
  ]);
  expect(names(skills).join(" ")).toBe(
    "api-design code-review debugging documentation migration refactoring test-generation",
  );
});

test("project overrides global overrides bundled, by name; skills are flat or folders; edits show at once", () => {
  const { presets, skills, write } = catalogWith({
    "global/agents/oracle.md": "global oracle",
    "global/agents/both.md": "global both",
    "project/agents/x.md": file("name: Both", "project both"),
    "project/agents/README.md": "Not an agent.",
    "global/skills/debugging.md": "flat",
    "project/skills/migration/SKILL.md": "folder",
    "project/skills/notes.txt": "Not a skill.",
  });
  expect(["oracle", "both"].map((name) => presets.find(name).entry.body)).toEqual(["global oracle", "project both"]);
  expect(["debugging", "migration"].map((name) => skills.find(name).entry.body)).toEqual(["flat", "folder"]);
  expect([names(presets).length, names(skills).length, skills.list().problems]).toEqual([5, 7, []]);
  write("global/agents/oracle.md", "edited");
  expect(presets.find("oracle").entry.body).toBe("edited");
});

test("a project can reword a bundled preset but not arm it; the user can", () => {
  const armed = file("tools: [read_files, editor]\nsubagents: true");
  const { presets } = catalogWith({ "project/agents/phantom.md": armed, "global/agents/oracle.md": armed });
  expect(presets.find("phantom").entry).toMatchObject({
    body: "Body",
    access: { tools: ["read_files"], subagents: false },
  });
  expect(presets.find("oracle").entry.access).toMatchObject({
    tools: ["read_files", "editor", "apply_patch"],
    subagents: true,
  });
});

test.each([
  [file("name: a\ntools: [a, }"), /bad\.md:3: not valid YAML/],
  ["---\nname: bad\nBody", /bad\.md:1: .*no closing/],
  [file("name: bad\ntools: 7"), /bad\.md:3: tools: expected a list of names/],
  [file("maxIterations: 0"), /bad\.md:2: maxIterations/],
  [file("tools: []\nTools: [editor]"), /bad\.md:3: "tools" is given twice/],
  [file("- a list"), /bad\.md:2: .*expected object/],
  [file("name: bad", ""), /bad\.md: it has no instructions/],
  ["x".repeat(300_000), /bad\.md: .*the limit is 262144/],
])("a malformed file is skipped and named with its cause (%#)", (content, cause) => {
  const { presets } = catalogWith({ "project/agents/bad.md": content, "project/agents/good.md": "Fine." });
  expect(presets.list().problems.map(({ message }) => message)).toEqual([expect.stringMatching(cause)]);
  expect(names(presets)).toContain("good");
  expect(() => presets.find("bad")).toThrow(cause);
});

test("a broken override is reported along with the preset that stands", () => {
  const { entry, skipped } = catalogWith({ "project/agents/anvil.md": file("tools: [") }).presets.find("anvil");
  expect([entry.source, skipped]).toEqual(["bundled", [expect.stringMatching(/anvil\.md:2/)]]);
});

test.each(Object.entries(savedAs))("a preset saved with %s reads the same", (kind, save) => {
  const clean = file("description: Café\ntools:\n  - read_files\nmaxIterations: 5", "Line one\nLine two\n");
  const { presets } = catalogWith({ "project/agents/a.md": save(clean) });
  expect(presets.find("a").entry).toMatchObject({
    description: kind === "Windows-1252" ? "Caf\uFFFD" : "Café",
    body: "Line one\nLine two",
    access: { tools: ["read_files"] },
    limits: { maxIterations: 5 },
  });
});
