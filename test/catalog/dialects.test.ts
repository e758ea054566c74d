import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkMayStart, describeAccess, namedTools, narrowed } from "../../src/catalog/access.ts";
import { parsePreset } from "../../src/catalog/definitions.ts";

const parse = (content, maker = "claude", path = "a.md") =>
  parsePreset(content, { path, source: "project", name: "a", maker: maker ?? undefined });
const preset = (fields, maker) => parse(`---\n${fields}\n---\nBody`, maker);
const [READ, SEARCH, RUN, FETCH] = ["read_files", "search_codebase", "run_commands", "fetch_web_content"];
const EDIT = "editor, apply_patch";

test.each([
  ["claude", "name: a", "every tool"],
  ["claude", "tools: *", "every tool"],
  ["copilot", "tools: [*]", "every tool"],
  ["claude", "tools: []", "no tools"],
  ["claude", "tools: Read, Grep, Glob, WebFetch", `${READ}, ${SEARCH}, ${FETCH}`],
  ["claude", 'tools: "Read", "Write"', `${READ}, ${EDIT}`],
  ["claude", "allowed-tools: Read Bash(git log:*)", `${READ}, ${RUN}, Bash(only git log:*)`],
  ["claude", "tools: Agent(a, b), Read", `${READ}, subagents, Agent(only a, b)`],
  ["claude", "tools: [Agent(a, b), Read]", `${READ}, subagents, Agent(only a, b)`],
  ["claude", "tools: Bash(git:*), Bash", RUN],
  ["claude", "tools: Bash(git:*", "no tools"],
  ["claude", "tools: Bash()", `${RUN}, Bash(only ())`],
  ["claude", "tools: mcp__docs__find, mcp__docs, WebSearch, NotebookEdit", "web_search, docs__find"],
  ["claude", "disallowedTools: WebSearch", "every tool but web_search"],
  ["claude", "tools: Read\nskills: debugging", READ],
  ["claude", "tools: Read, Write\ndisallowedTools: Edit", READ],
  ["claude", "disallowed_tools: Write, mcp__docs", `every tool but ${EDIT}, docs__*`],
  ["claude", "disallowedTools: Bash(rm:*), TodoWrite", "every tool, Bash(never rm:*)"],
  ["claude", "tools: Read, Edit, Bash\npermissionMode: plan", `${READ}, ${RUN} (read-only shell)`],
  ["claude", "tools: {Read: true}", READ],
  ["copilot", "tools: [read, edit/editFiles, execute, web]", `${READ}, ${EDIT}, ${RUN}, ${FETCH}`],
  ["copilot", "tools: [read/problems, execute/getTerminalOutput, runTests, list_issues, github/*]", "no tools"],
  ["copilot", "tools: [agent]\nagents: [b]", "no tools, subagents, Agent(only b)"],
  ["copilot", "tools: [agent]\nagents: []", "no tools"],
  ["opencode", "tools:\n  read: true", "every tool"],
  ["opencode", "tools:\n  edit: true\n  write: False\n  bash: no", `every tool but ${EDIT}, ${RUN}`],
  ["opencode", "tools:\n  read: true\n  *: false", READ],
  ["opencode", 'permission:\n  "*": deny\n  grep: allow', SEARCH],
  ["opencode", "permission: deny", "no tools"],
  ["claude", "disallowedTools: Write, Bash(rm:*)", `every tool but ${EDIT}; with Bash(never rm:*)`],
  ["opencode", "permission:\n  edit: Ask", "every tool, Edit(ask otherwise)"],
  ["opencode", 'permission:\n  bash: {"*": deny, "ls *": allow}', "every tool, Bash(only ls *)"],
  ["opencode", 'permission:\n  bash: {"ls *": allow, "*": deny}', `every tool but ${RUN}`],
  ["opencode", 'permissions:\n  bash: {"ls *": allow, "*": deny}', "every tool, Bash(only ls *)"],
  ["opencode", "permission:\n  external_directory: deny", "every tool, changes only in the workspace"],
  ["pi", "tools: read, find, ls, mcp:docs/find, contact_supervisor", `${READ}, ${SEARCH}, docs__find`],
  [null, "tools: read_file, execute_command, my_plugin_tool", `${READ}, ${RUN}, my_plugin_tool`],
  [null, "tools: Read, Frobnicate", READ],
  [null, "tools: [read_files]\nskills: [a]\nsubagents: Yes", `${READ}, skills, subagents`],
])("%s: %j gives %s", (maker, fields, expected) => {
  expect(describeAccess(preset(fields, maker).access)).toBe(expected);
});

test("what cannot be translated is named with its line, and a deny list is never shown as all", () => {
  expect(preset("name: a\ntools: Read, Frobnicate, github/*").notes).toEqual([
    "a.md:3: tools: Cline has no match for Frobnicate, github/*",
  ]);
  expect(namedTools(preset("disallowedTools: Bash, Edit, Skill").access)).toEqual([READ, SEARCH, FETCH, "web_search"]);
});

test("Codex's TOML gives its instructions, model and sandbox", () => {
  const codex = (mode) =>
    parse(
      `name = "Night Owl"\nmodel = "gpt-5.4"\n${mode}\ndeveloper_instructions = """\nLook.\n"""`,
      "codex",
      "a.toml",
    );
  expect(codex('sandbox_mode = "Read-Only"')).toMatchObject({
    name: "Night Owl",
    body: "Look.",
    modelHints: ["gpt-5.4"],
    access: { tools: [READ, SEARCH, "skills", RUN], readOnlyShell: true },
  });
  expect(codex('sandbox_mode = "workspace-write"').access).toMatchObject({ tools: null, confined: true });
  for (const mode of ['sandbox_mode = "mostly"', "sandbox_mode = read-only"])
    expect(() => codex(mode)).toThrow(expect.objectContaining({ line: 3 }));
});

test.each([
  ["Cline's form", "---\nname: b\ntools: read_files\n---\nBody"],
  ["plain YAML", "name: b\ntools: [read_files]\nsystem_prompt: |\n  Body"],
])("a .yaml agent loads in %s", (_, content) => {
  expect(parse(content, "cline", "a.yaml")).toMatchObject({ name: "b", body: "Body", access: { tools: [READ] } });
});

const CLEAN = "---\nname: b\ndescription: Use it\ntools: Read\nmaxIterations: 5\n---\nBody";
test.each([
  ["a code fence", `\`\`\`\`markdown\n${CLEAN}\n\`\`\`\``],
  ["a comment first", `<!-- Made\nby a script -->\n${CLEAN}`],
  ["a title first", `# B\n\n${CLEAN}`],
  ["two opening lines", `---\n${CLEAN}`],
  ["invisible characters", CLEAN.replace("tools", "\u001B[1m\u200Btools\u001B[0m")],
  ["no opening line", CLEAN.slice(4)],
  ["Claude's limit", CLEAN.replace("maxIterations", "maxTurns")],
  ["another tool's odd key", CLEAN.replace("tools", "argument-hint: [file] [line]\ntools")],
])("with %s it reads the same", (_, content) => {
  expect(parse(content)).toEqual(parse(CLEAN));
});

test("a description that spills keeps its text, and the keys after it", () => {
  const { description, access } = preset(
    'description: Use it. Examples:\n\n<example>\nContext: C# bug #4\nuser: "a"\nuser: "b"\n</example>\ncolor: red\ntools: Read',
  );
  expect(description).toBe('Use it. Examples:\n<example> Context: C# bug #4 user: "a" user: "b" </example>');
  expect(access.tools).toEqual([READ]);
});

test.each([
  ["---\ndescription: a: b\n  tools: Read\n---\nBody", 3, /either a key or more/],
  ["---\ndescription: a: b\ntools = Read\n---\nBody", 3, /not valid YAML/],
  ["---\ndescription: a\n---\nmore\ntools: Read\n---\nBody", 5, /outside the frontmatter/],
  ["name: a\ntools: Read\n\nBody", 2, /outside the frontmatter/],
  [`---\ndescription: ${"a".repeat(40_000)}\n---\nBody`, 1, /the limit is 32768/],
  ["---\ntool: Read\n---\nBody", 2, /Did you mean "tools"/],
  ["---\npermission:\n  bash: never\n---\nBody", 2, /allow, ask or deny/],
  ["---\ndisable: true\n---\nBody", 2, /disabled/],
])("a doubtful file is skipped, and not given every tool (%#)", (content, line, message) => {
  expect(() => parse(content)).toThrow(expect.objectContaining({ line, message: expect.stringMatching(message) }));
});

test("no description can make a file lose its restriction", async () => {
  const scraps = [..."a :#'\"[]{}*|>&-", "\n", "\n  ", ": ", "user: ", "<example>", "\n- ", "\nk:"];
  let loaded = 0;
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...scraps), maxLength: 10 }), (text) => {
      let tools = [READ];
      try {
        tools = preset(`description: ${text}\ntools: Read\nmodel: "opus"`).access.tools;
        loaded++;
      } catch {
        // A refusal grants nothing.
      }
      expect(tools).toEqual([READ]);
    }),
    { seed: 6, numRuns: 3000 },
  );
  expect(loaded).toBeGreaterThan(2700);
});

test("an ancestor's denials, scopes and choice of presets hold for a child", () => {
  const parent = preset("disallowedTools: Edit, Bash(rm:*), Agent(anvil)\nsandbox_mode: workspace-write").access;
  const child = narrowed(preset("tools: Edit, Bash(git:*)").access, parent);
  expect(child).toMatchObject({ tools: [RUN], confined: true });
  expect(describeAccess(child)).toMatch(/Bash\(only git:\*\), Bash\(never rm:\*\)/);
  expect(() => checkMayStart("Anvil", child)).toThrow("may not start");
  expect(() => checkMayStart("phantom", child)).not.toThrow();
});
