import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { openProject } from "../../src/app/project.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { catalogTools } from "../../src/tools/catalog-tools.ts";
import { folderWith } from "../support/folder.ts";

// The real one is right only in a built file.
vi.mock("../../src/cline/files/package.ts", async () => ({ PACKAGE_ROOT: (await import("../support/world.ts")).ROOT }));

function projectWith(files) {
  const folder = folderWith({ "app/README.md": "", ...files });
  const env = { HOME: folder.at("home") };
  const project = openProject({
    paths: resolvePaths(env),
    env,
    workspace: folder.at("app"),
    cwd: folder.at("app"),
  });
  const found = (store) => store.list().entries.flatMap(({ name, source }) => (source === "bundled" ? [] : name));
  const call = (tool, input) => catalogTools[tool](input, { project, workflowCatalog: project.workflowCatalog });
  return { ...folder, ...project.catalog, found, call };
}
const file = (fields, body = "Body") => `---\n${fields}\n---\n${body}`;

test("each tool's folders are read, and a setting leaves only Cline's", () => {
  const agents = `app/.claude/agents/a.md app/.github/agents/b.agent.md app/.opencode/agent/c.md app/.opencode/agents/d.md
    app/.codex/agents/e.toml app/.pi/agents/f.md home/.claude/agents/g.md home/.copilot/agents/h.agent.md
    home/.config/opencode/agents/i.md home/.codex/agents/j.toml home/.cline/agents/k.yaml app/.cline/agents/l.yml`;
  const skills = "app/.claude app/.agents home/.claude home/.agents home/.cline".split(" ");
  const { presets, found, write, ...project } = projectWith({
    ...Object.fromEntries(
      agents.split(/\s+/).map((path) => [path, path.endsWith("toml") ? 'developer_instructions = "Go"' : file("")]),
    ),
    ...Object.fromEntries(skills.map((root, index) => [`${root}/skills/s${index}/SKILL.md`, "Body"])),
  });
  expect([found(presets).sort().join(""), found(project.skills).length]).toEqual(["abcdefghijkl", 5]);
  for (const settings of ["app/.cline/crew.yaml", "home/.cline/data/settings/crew.yaml"]) {
    write(settings, "foreign_folders: off");
    expect([found(presets), found(project.skills)]).toEqual([["k", "l"], ["s4"]]);
    write("app/.cline/crew.yaml", "foreignFolders: true");
  }
  expect(found(presets)).toEqual(["k", "l"]);
});

test("our folders beat foreign ones, and a project's beat the user's", () => {
  const { presets, write } = projectWith({});
  for (const root of ["home/.claude", "home/.cline", "app/.claude", "home/.cline/data/settings", "app/.cline"]) {
    write(`${root}/agents/x.md`, root);
    expect(presets.find("x").entry.body).toBe(root);
  }
});

test.each(["app/.claude/agents/deep", "app/.github/agents", "home/.claude/agents"])(
  "a file in %s can reword phantom but not arm it",
  (folder) => {
    const { presets } = projectWith({ [`${folder}/x.md`]: file("name: Phantom\ntools: Read, Edit, Bash") });
    const { entry, skipped } = presets.find("phantom");
    expect(entry).toMatchObject({
      body: "Body",
      access: { tools: ["read_files", "run_commands"], readOnlyShell: true },
    });
    expect(skipped.join()).toContain("no more access");
  },
);

test("nested and linked folders work; loops and paperwork are no agents; namesakes stay callable", () => {
  const { presets, skills, found, at } = projectWith({
    "app/.claude/agents/team/deep/a.md": "Nested",
    "app/.claude/agents/a.md": "Top",
    "app/.claude/agents/team/README.md": "No",
    "app/.claude/agents/readme.zh-CN.md": "No",
    "app/.claude/agents/readme-writer.md": "Yes",
    "app/.claude/notes.md": "No",
    "app/.claude/skills/group/one/SKILL.md": "Yes",
    "app/.claude/skills/group/one/reference.md": "No",
    "store/b.md": "Linked",
  });
  const link = (target, name) => symlinkSync(target, at(`app/.claude/agents/${name}`));
  link(at("store"), "linked");
  link("..", "up");
  link("..", "team/back");
  link("loop.md", "loop.md");
  symlinkSync(at("app/.claude/agents"), at("store/round"));
  expect(found(presets).sort()).toEqual(["a", "b", "readme-writer", "team/deep/a"]);
  expect(["a", "team/deep/a"].map((name) => presets.find(name).entry.body)).toEqual(["Top", "Nested"]);
  expect(presets.list().problems.map(({ message }) => message)).toEqual([expect.stringMatching(/loop\.md: .*itself/)]);
  expect(found(skills)).toEqual(["one"]);
});

test("a name can be called as it comes naturally, unless that is ambiguous", () => {
  const { presets } = projectWith({
    "app/.github/agents/CSharp.agent.md": file("name: C# Code Expert"),
    "app/.github/agents/cpp.agent.md": file("name: C++ Code Expert"),
    "app/.claude/agents/x.md": file("name: re-view"),
    "app/.claude/agents/y.md": file("name: rev-iew"),
  });
  for (const name of ["c# code expert", "C#-Code_Expert", "@C#CodeExpert", "csharp"])
    expect(presets.find(name).entry.name).toBe("C# Code Expert");
  expect(() => presets.find("review")).toThrow('could be "re-view" or "rev-iew"');
});

test("among 1,000, the list fits a result, the best match is first, and edits show", () => {
  const crowd = Array.from({ length: 1000 }, (_, n) => [
    `app/.claude/agents/helper-${n}.md`,
    file(`description: Can review code, and ${n % 50 ? "test" : "knows of security"}. ${"More words. ".repeat(30)}`),
  ]);
  const { call, write } = projectWith({
    ...Object.fromEntries(crowd),
    "app/.claude/agents/security-reviewer.md": file("description: Finds holes."),
  });
  const first = (query) => call("list_agent_presets", { query }).presets[0]?.name;
  const all = call("list_agent_presets", {});
  expect(JSON.stringify(all).length).toBeLessThan(8000);
  expect(all.text).toMatch(/^1005 found, 0 skipped. \d+ not shown/);
  expect(["security review", "helper 7", "the holes", "zebra"].map(first)).toEqual([
    "security-reviewer",
    "helper-7",
    "security-reviewer",
    undefined,
  ]);
  write("app/.claude/agents/helper-3.md", file("description: Counts zebras."));
  expect(first("zebra")).toBe("helper-3");
});

test("get_skill pages through a folder skill's files, and no others", () => {
  const long = 'A "line".\n'.repeat(2000);
  const { call, at } = projectWith({
    "store/pdf/SKILL.md": "Method",
    "store/pdf/notes/long.md": long,
    "store/pdf/.hidden": "no",
    "store/pdf/logo.png": Buffer.from([137, 80, 0, 0]),
    "store/pdf/credentials.json": "no",
    "store/pdf-other/a.md": "no",
  });
  mkdirSync(at("app/.claude/skills"), { recursive: true });
  symlinkSync(at("store/pdf"), at("app/.claude/skills/pdf"));
  symlinkSync(at("store/pdf-other"), at("store/pdf/out"));
  const get = (file, offset) => call("get_skill", { name: "PDF", file, offset });
  expect(get()).toMatchObject({ text: "Method", directory: at("app/.claude/skills/pdf") });
  expect([get().files, get(".").text.split("\n")]).toEqual(
    Array(2).fill(["credentials.json", "logo.png", "notes/long.md"]),
  );

  const pages = [get("notes/long.md")];
  while (pages.at(-1).nextOffset) pages.push(get("notes/long.md", pages.at(-1).nextOffset));
  expect(pages.map(({ text }) => text).join("")).toBe(long);
  expect(Math.max(...pages.map((page) => JSON.stringify(page).length))).toBeLessThan(8000);
  for (const path of ["../pdf-other/a.md", at("store/pdf-other/a.md"), "out/a.md", ".hidden"])
    expect(() => get(path)).toThrow("outside the skill's directory");
  expect(() => get("logo.png")).toThrow("not text");
  expect(() => get("credentials.json")).toThrow("may hold a secret");
  expect(() => get("notes/lng.md")).toThrow('Did you mean "notes/long.md"');
});
