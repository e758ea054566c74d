import { afterAll, expect, test } from "vitest";
import { parsePreset } from "../../src/catalog/definitions.ts";
import { guardedProject } from "../support/guarded-project.ts";

const project = guardedProject();
afterAll(project.remove);

function verdictOn(fields, tool, input) {
  const { access } = parsePreset(`---\n${fields}\n---\nBody`, { path: "a.md", source: "global", name: "a" });
  const objection = project.judgeCall(tool, input, { scopes: access.scopes, confined: access.confined });
  return objection ? `${objection.verdict} ${objection.rule}` : "allow";
}
const [ALLOW, DENY, ASK] = ["allow", "deny tool-scope", "ask tool-scope"];
const cases = (fields, verdict, ...commands) => commands.map((command) => [fields, command, verdict]);
const GIT = "tools: Bash(git:*)";
const NO_PUSH = "disallowedTools: Bash(git push:*), Bash(touch:*)";
const ORDERED = 'permission:\n  bash: {"*": ask, "git *": allow, "git push *": deny}';

test.each([
  ...cases(GIT, ALLOW, "git", "git status && git log -1 | git stripspace", "cd src && git diff 2>&1"),
  ...cases(GIT, ALLOW, 'git show "$(git rev-parse HEAD)"', "git commit -m 'a; touch b'", "git -c user.name=a commit"),
  ...cases(GIT, ALLOW, "git commit -F - <<'END'\nA message\nEND", "git config --get core.editor"),
  ...cases(
    GIT,
    DENY,
    "ls",
    "gitk",
    "git status; ls",
    "git status || ls",
    "git log | sh",
    "git status\nls",
    "git log & ls",
  ),
  ...cases(GIT, DENY, "git log $(ls)", "git log `ls`", "git diff <(ls)", 'git log "${a:-$(ls)}"', "(ls)"),
  ...cases(GIT, DENY, "git commit -F - <<END\n$(ls)\nEND", "git() { ls; }; git", "./git status", "$X status"),
  ...cases(GIT, DENY, "env git status", "sh -c 'git status'", "xargs git", "eval git", "'git x/../y'"),
  ...cases(GIT, DENY, "git log > out", "PAGER=ls git log", "PATH=.; git log", "cd .. && git status"),
  ...cases(GIT, DENY, "git -c alias.x='!ls' x", "git config alias.x '!ls'", "git rebase -x ls", "git bisect run ls"),
  ...cases("tools: Bash(npm run test:*)", ALLOW, "npm run test", "npm run test -- a.ts"),
  ...cases("tools: Bash(npm run test:*)", DENY, "npm run build", "npm install"),
  ...cases("tools: Bash(git status)", DENY, "git status -s"),
  ...cases("tools: Bash(./scripts/ship.sh), Bash(timeout 5 make *)", ALLOW, "./scripts/ship.sh", "timeout 5 make all"),
  ...cases(
    "tools: Bash(find:*, timeout:*, wc:*)",
    ALLOW,
    "find src -name '*.ts' -exec wc {} +",
    "timeout 5 wc README.md",
  ),
  ...cases("tools: Bash(find:*, timeout:*, wc:*)", DENY, "find src -exec touch {} +", "timeout 5 touch a"),
  ...cases(NO_PUSH, ALLOW, "git pull && ls > out", "echo touch a"),
  ...cases(NO_PUSH, DENY, "git -C . push", "ls && /usr/bin/touch a", "env A=1 nice touch a", "bash -c 'touch a'"),
  ...cases(NO_PUSH, DENY, "echo $(touch a)", "c=touch; $c a", "git $(cat README.md)", "$(cat README.md) a"),
  ...cases(ORDERED, ALLOW, "git log"),
  ...cases(ORDERED, ASK, "git log && ls"),
  ...cases(ORDERED, DENY, "ls; git push"),
  ...cases("sandbox_mode: workspace-write", ALLOW, "echo a > notes.txt"),
  ...cases("sandbox_mode: workspace-write", DENY, "echo a >> ~/other/a.txt", "cp README.md link-to-documents/b.txt"),
])("under %j, %j: %s", (fields, command, verdict) => {
  expect(verdictOn(fields, "run_commands", { commands: [command] })).toBe(verdict);
});

test.each([
  ["tools: Edit(docs/**)", "editor", { path: "docs/new.md", new_text: "a" }, ALLOW],
  ["tools: Edit(docs/**)", "editor", { path: "docs/../src/a.ts", new_text: "a" }, DENY],
  [
    "tools: Edit(docs/**)",
    "apply_patch",
    { input: "*** Begin Patch\n*** Delete File: src/same.ts\n*** End Patch" },
    DENY,
  ],
  ['permission:\n  edit: {"pkg/*.ts": deny}', "editor", { path: "pkg/api/b.ts", new_text: "a" }, DENY],
  ["tools: Read(src/**)", "read_files", { files: ["src/same.ts"] }, ALLOW],
  ["tools: Read(src/**)", "read_files", { files: ["src/same.ts", "README.md"] }, DENY],
  ["disallowedTools: Read(src/**)", "search_codebase", { queries: ["finish"] }, DENY],
  ["disallowedTools: Read(docs/**)", "search_codebase", { queries: ["finish"] }, ALLOW],
  ["tools: WebFetch(domain:docs.invalid)", "fetch_web_content", { url: "https://docs.invalid/a" }, ALLOW],
  ["tools: WebFetch(domain:docs.invalid)", "fetch_web_content", { url: "https://docs.invalid.test/a" }, DENY],
])("under %j, %s %j: %s", (fields, tool, input, verdict) => {
  expect(verdictOn(fields, tool, input)).toBe(verdict);
});

test("a scope is no exception to the built-in rules", () => {
  expect(verdictOn(GIT, "run_commands", { commands: ["git reset --hard"] })).toMatch(/^deny (?!tool-scope)/);
});
