import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { stringify } from "yaml";
import { nameKey } from "../../catalog/names.ts";
import { PACKAGE_ROOT } from "../../cline/files/package.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { quoted } from "../../guard/shell/shell.ts";
import { currentWorkspace } from "../workspace.ts";

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._+#-]{0,63}$/u;

const STARTERS = {
  agent: {
    file: (stem: string) => join("agents", `${stem}.md`),
    text: (name: string) => `---
${stringify({ name })}description: Say what this agent does, and when to choose it.
# Add editor to let it change files. Without this key it has every tool.
tools: [read_files, search_codebase]
# model: sonnet
# maxIterations: 50
---

You are ${name}. Say here what it does, how it goes about it, and what its final report holds.
`,
  },
  skill: {
    file: (stem: string) => join("skills", stem, "SKILL.md"),
    text: (name: string) => `---
${stringify({ name })}description: Say what this skill is for, and when to load it.
---

# ${name}

Give the method here, step by step. Put long reference material in other files of this folder, and name them here.
`,
  },
  workflow: {
    file: (stem: string) => join("workflows", `${stem}.crew.yaml`),
    text: (
      name: string,
    ) => `# yaml-language-server: $schema=${pathToFileURL(join(PACKAGE_ROOT, "dist/schemas/workflow.schema.json"))}
${stringify({ name })}description: Say what this workflow does, and when to choose it.
# The task, where the user gives none.
input: Find one small fault, and mend it.
steps:
  plan:
    preset: oracle
    task: "Plan this change, and name the files that it touches: {{input}}"
  # To approve the plan yourself, add this step, and put it in the needs of build.
  # agree: { needs: [plan], approve: "Build this?", loop: plan }
  build:
    preset: anvil
    # A step waits for those that it needs, and is given their results.
    needs: [plan]
    verify: true
    task: Carry out the plan.
  review:
    preset: inquisitor
    needs: [build]
    # Serious findings go back to that step.
    loop: build
    task: Review the change.
`,
  },
};

export function writeStarter(paths: Paths, kind: keyof typeof STARTERS, typed: string, isGlobal: boolean): string {
  const name = typed.trim();
  if (!NAME.test(name) || nameKey(name) === "readme")
    throw new Error(
      `"${typed}" cannot be a name. Use up to 64 letters, digits, spaces and dashes, such as code-auditor.`,
    );
  const { file, text } = STARTERS[kind];
  const path = join(isGlobal ? paths.settings : join(currentWorkspace(), ".cline"), file(nameKey(name)));
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text(name), { flag: "wx" });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "EEXIST" ? new Error(`${path} already exists.`) : error;
  }
  const check = kind === "workflow" ? `run --dry-run --workflow ${quoted(name)}` : `${kind}s`;
  return `Wrote ${path}. Edit it, then check it with \`crew ${check}\`.`;
}
