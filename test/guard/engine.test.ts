import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { requestsOf } from "../../src/cline/messages/tool-requests.ts";
import { defaultPolicy } from "../../src/settings/policy.ts";
import { guardedProject } from "../support/guarded-project.ts";

const { ruleFor, judgeCall, context, home, put, workspace, remove } = guardedProject();
afterAll(remove);

const BAD = "git reset --hard";
const patch = (...lines) => ({ input: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });

describe("input shapes", () => {
  const argv = { command: "git", args: ["reset", "--hard"] };
  test.each([
    BAD,
    [[BAD]],
    [[argv]],
    argv,
    { commands: ["ls", BAD] },
    { commands: BAD },
    { commands: ["ls", argv] },
    { commands: argv },
    { commands: [{ command: BAD }] },
    { command: BAD },
    { cmd: BAD },
    { commands: 5, cmd: BAD },
    { command: "bash", args: ["-c", BAD] },
  ])("a command given as %j", (input) => {
    for (const tool of ["run_commands", "execute_command"]) expect(judgeCall(tool, input)?.rule).toBe("git-discard");
  });

  test.each([
    ".env",
    [["README.md", ".env"]],
    [[{ path: ".env" }]],
    { files: [{ path: "README.md" }, { file_path: ".env" }] },
    { files: { filePath: ".env" } },
    { files: ".env" },
    { path: "~/.ssh/id_rsa" },
    { paths: ["link-to-env"] },
    { file_paths: "src/../.env" },
  ])("a file given as %j", (input) => {
    for (const tool of ["read_files", "read_file"]) expect(judgeCall(tool, input)?.rule).toBe("secret-read");
  });

  test("arguments stay arguments, entries start in the same folder, and a split heredoc is text", () => {
    expect(judgeCall("run_commands", { command: "echo", args: [`; ${BAD}`] })).toBeUndefined();
    expect(judgeCall("run_commands", { commands: ["cd dist", "rm -rf *"] })?.rule).toBe("delete-project");
    expect(judgeCall("run_commands", { commands: ["cat > a.md <<'END'", BAD, "END"] })).toBeUndefined();
    expect(judgeCall("run_commands", { commands: ["bash <<END", BAD, "END"] })?.rule).toBe("git-discard");
    expect(judgeCall("run_commands", { commands: ["cat <<END", "a", "END", BAD] })?.rule).toBe("git-discard");
  });

  test.each([
    ["editor", { path: ".cline/crew.yaml", new_text: "" }, "self-protection"],
    ["editor", { path: join(home, ".bashrc"), new_text: "" }, "system-files"],
    ["editor", { path: join(home, ".bashrc"), old_text: "a", new_text: "b" }, undefined],
    ["write_to_file", { absolutePath: join(workspace, ".clinerules/hooks/PreToolUse") }, "self-protection"],
    ["replace_in_file", { path: ".claude/settings.json", diff: "" }, "self-protection"],
    ["apply_patch", patch("*** Add File: a", "+*** Delete File: .git/HEAD"), undefined],
    ["apply_patch", patch("*** Add File: a", "+a", "*** Delete File: ../other/a.txt"), "delete-outside"],
    ["apply_patch", patch("*** Update File: a", "*** Move to: .cline/crew.yaml"), "self-protection"],
    ["apply_patch", patch("*** Update File: .cline/crew.yaml", "*** Move to: a").input, "self-protection"],
    ["apply_patch", patch("*** Update File: .env", "*** Move to: plain.txt"), "secret-read"],
    ["use_mcp_tool", { anything: 1 }, undefined],
  ])("%s %j", (tool, input, rule) => expect(judgeCall(tool, input)?.rule).toBe(rule));

  test("a search is stopped only where it would show a line of a secret file", () => {
    put(workspace, "docs/credentials.json", '{"private_key": "abc"}\n');
    const search = (...queries) => judgeCall("search_codebase", { queries })?.subject;
    expect(search("TODO", "private.*key")).toContain("docs/credentials.json");
    expect(search("TODO", "TOKEN")).toBeUndefined();
    expect(judgeCall("search_files", { path: ".", regex: "TOKEN" })?.rule).toBe("secret-read");
    expect(judgeCall("search_files", { path: ".", regex: "TOKEN", file_pattern: "*.ts" })).toBeUndefined();
  });
});

describe("failing closed", () => {
  test.each([[{}], [null], [{ commands: 5 }], [{ commands: [] }], [{ commands: Array(1001).fill("ls") }]])(
    "an unreadable call (%#)",
    (input) => expect(() => requestsOf("run_commands", input)).toThrow(/no shape|more than 1000/),
  );

  test.each([
    ["too long", `echo ${"a".repeat(300_000)}`, /limit is 262144/],
    ["deep substitutions", `${"echo $(".repeat(100)}${")".repeat(100)}`, /nested/],
    ["very deep subshells", `${"( ".repeat(50_000)}ls${" )".repeat(50_000)}`, /nest/],
    ["endless eval", "a='eval $a'; eval $a", /nested/],
    ["a doubling value", `a=xx; ${"a=$a$a; ".repeat(40)}`, /too large/],
    ["multiplying braces", `echo ${"{a,b}".repeat(40)}`, /steps|time/],
    ["a huge glob", `ls ${"[ab]".repeat(2000)}`, /pattern/],
    ["an open quote", "echo 'a", /not valid shell/],
  ])("%s", (_, command, reason) => {
    expect(judgeCall("run_commands", command)).toMatchObject({
      rule: "unreadable",
      reason: expect.stringMatching(reason),
    });
  });

  test("the deadline, and a fault of the guard's own", () => {
    expect(judgeCall("run_commands", "ls", { deadline: Date.now() - 1 })?.reason).toContain("ran out of time");
    expect(judgeCall("run_commands", "ls", { policy: {} })).toMatchObject({ verdict: "deny", rule: "guard-fault" });
  });
});

test("on Windows a command is read both as PowerShell and as Bash", () => {
  const onWindows = (command) => ruleFor(command, { context: { ...context, isWindows: true } });
  expect(onWindows(String.raw`$d = "$env:USERPROFILE\Documents"; rm $d -r`)).toBe("delete-outside");
  expect(onWindows("wipe() { rm -rf $1; }; wipe ~")).toBe("delete-home");
  expect(onWindows("if ($true) { npm test } else { git status }")).toBeUndefined();
});

describe("the user's rules", () => {
  const withRules = (rules, rest = {}) => ({
    policy: { ...defaultPolicy(), ...rest, rules: rules.map(([verdict, rule]) => ({ verdict, rule, file: "f" })) },
  });

  test.each([
    [
      "Bash(git push *)",
      ["git push", "ls && sudo git -C . push origin x", "sh -c 'git push'"],
      ["git pushd", "echo git push"],
    ],
    ["Bash(npm publish:*)", ["npm publish --tag x"], ["npm publisher"]],
    ["Bash(make)", ["make"], ["make test"]],
    ["Read(./docs/**)", ["cat docs/guide.md", "cd docs; head *", "grep -r plain ."], ["ls docs", "grep -r finish ."]],
    ["Read(*.md)", ["cat docs/guide.md"], ["cat package.json"]],
    ["Read(~/Documents)", ["cat link-to-documents/a.txt"], ["cat ~/Downloads/a.csv"]],
    ["Edit(/pkg/api/*.ts)", ["echo >> pkg/api/main.ts", "rm -r pkg"], ["cat pkg/api/main.ts", "touch pkg/a.ts"]],
    ["Write(//srv/**)", ["touch /srv/a"], ["touch srv/a"]],
    [
      "WebFetch(domain:*.example.com)",
      ["curl -s https://API.example.com/a", "wget a.example.com"],
      ["curl example.org/a.example.com"],
    ],
  ])("%s", (rule, matching, others) => {
    const terms = withRules([["deny", rule]]);
    expect(matching.map((command) => ruleFor(command, terms))).toEqual(matching.map(() => rule));
    expect(others.map((command) => ruleFor(command, terms))).toEqual(others.map(() => undefined));
  });

  test("an allow lifts built-in rules for its own command only, and never beats a deny or self-protection", () => {
    const terms = withRules([
      ["allow", "Bash(rm -rf ~/other)"],
      ["allow", "Bash(echo *)"],
      ["allow", "Bash(crew *)"],
      ["allow", "Read(./.env)"],
      ["deny", "Bash(echo no)"],
      ["ask", "Bash(git *)"],
    ]);
    const commands = [
      "rm -rf ~/other",
      "cat .env",
      "cat .env.local",
      "echo $(rm -rf ~)",
      "echo > ~/.bashrc",
      "echo no",
      "crew trust",
      BAD,
      "git log",
    ];
    expect(commands.map((command) => ruleFor(command, terms))).toEqual([
      undefined,
      undefined,
      "secret-read",
      "delete-home",
      "system-files",
      "Bash(echo no)",
      "self-protection",
      "git-discard",
      "Bash(git *)",
    ]);
  });

  test("a built-in rule can be turned off, except self-protection", () => {
    const terms = withRules([], { off: ["git-discard", "self-protection"] });
    expect([ruleFor(BAD, terms), ruleFor("crew approve", terms)]).toEqual([undefined, "self-protection"]);
  });
});

describe("the read-only shell", () => {
  const readOnly = (command) => ruleFor(command, { readOnlyShell: true });

  test.each([
    "git log --oneline -5 -- src/*.ts | head -3",
    "git --no-pager -C . diff HEAD~1 2>&1",
    "git branch -a && git tag --list 'v*' && git stash list",
    "cd src && ls -la; rg -n 'TODO|FIXME' . 2>/dev/null",
    "find . -name '*.ts' | xargs wc -l | sort -rn",
    "sed -n '1,20p' README.md",
    'for f in src/*.ts; do echo "$f"; cat "$f"; done',
    "diff <(git show HEAD:README.md) README.md",
  ])("runs %s", (command) => expect(readOnly(command)).toBeUndefined());

  test.each([
    "touch a",
    "ls > a",
    "cat README.md | tee a",
    "echo $(touch a)",
    "ls `touch a`",
    "git commit -m a",
    "git branch new",
    "git tag v1",
    "git stash",
    "git config user.name a",
    "git log --output=a",
    "git -c core.pager=sh log",
    "git grep -Ovim a",
    "git diff --ext-diff",
    "GIT_PAGER=sh git log",
    "PATH=. ; ls",
    "./ls",
    "ls() { touch a; }; ls",
    "find . -name a -delete",
    "find . -name a $(echo -delete)",
    "find . -fprint a",
    "sort -o a README.md",
    "uniq README.md a",
    "sed -i s/a/b/ README.md",
    "sed -n 'w a' README.md",
    "sed 's/a/b/e' README.md",
    "rg --pre sh a",
    "echo a | xargs touch",
    "awk 'BEGIN { print > \"a\" }'",
    "node -e 1",
    "npm test",
    "ls &",
  ])("refuses %s", (command) => expect(readOnly(command)).toBe("read-only-shell"));

  test("it still cannot read a secret", () => expect(readOnly("cat .env")).toBe("secret-read"));
});
