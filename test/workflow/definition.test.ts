import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { WorkflowCatalog } from "../../src/workflow/definition/catalog.ts";
import { slotsIn } from "../../src/workflow/definition/check-slots.ts";
import { checkOf } from "../../src/workflow/run/check-command.ts";
import { folderWith } from "../support/folder.ts";
import { ROOT } from "../support/world.ts";

function libraryWith(files) {
  const { at } = folderWith(files);
  const roots = [
    { path: ROOT, source: "bundled" },
    { path: at("global"), source: "global" },
    { path: at("project"), source: "project" },
  ];
  return new WorkflowCatalog(roots, () => false);
}

test("a project's workflow overrides a global one, which overrides a bundled one", () => {
  const file = "steps:\n  only: { task: Go. }";
  const library = libraryWith({
    "global/workflows/review.crew.yaml": file,
    "global/workflows/sweep.crew.yaml": file,
    "project/workflows/Sweep.crew.yml": file,
  });
  expect(["build", "review", "sweep"].map((name) => library.find(name).source)).toEqual([
    "bundled",
    "global",
    "project",
  ]);
  expect(() => library.find("biuld")).toThrow('Did you mean "build"?');
});

test.each([
  ["a: { task: x, needs: [b] }\n  b: { task: x, needs: [a] }", /:2: step "a": .*cycle: a -> b -> a/],
  ["a: { task: x }\n  b: { task: x, needs: [aa] }", /:3: step "b": there is no step "aa". Did you mean "a"/],
  ["a: { task: '{{inptu}}' }", /:2: .*\{\{inptu\}\} is unknown. Did you mean "input"/],
  ["a:\n    task: x\n    attempts: 11", /:4: .*attempts: .*10/],
  ["a:\n    task: x\n    attemptModels: [m, n]", /:4: .*attempts must be 2 or more/],
  ["a:\n    task: x\n    attempts: 2\n    isolation: none", /:5: .*needs a worktree/],
  ["a: { task: x }\n  b: { task: x, needs: a, loop: a, attempts: 2 }", /:3: .*Give them to "a"/],
  ["a: { run: x, attempts: 2 }", /:2: .*cannot have attempts/],
  ["a:\n    task: x\n    pilot: 3", /:4: .*foreach, and the step has none/],
  ["a: { task: x, foreach: [1], pilot: 0 }", /:2: .*pilot: .*>0/],
  ["a: { task: x, foreach: [1], pilot: { items: 1, abov: 2 } }", /:2: .*Did you mean "above"/],
  ["a: { task: '{{item}}' }", /:2: .*needs a foreach/],
  ["a: { task: x }\n  b: { task: x, foreach: a.data.files }", /:3: .*"a" has no outputSchema/],
  ["a: { task: x }\n  b: { task: x, loop: a }", /:3: .*only to a step that it needs/],
  [
    "a: { task: x }\n  b: { task: x, needs: a, loop: a }\n  c: { task: x, needs: b, loop: a }",
    /:4: .*already in the loop/,
  ],
  [
    "a: { task: x }\n  b: { task: x }\n  c: { task: x, needs: [a, b], loop: a }\n  d: { task: x, needs: [a, b], loop: b }",
    /cycle: c -> d -> c/,
  ],
  ["a: { task: '{{item.nme}}', foreach: [{ name: x }] }", /:2: .*there is no "nme"/],
  ["a: { preset: anvil }", /:2: steps.a.task: required/],
  ["a:\n    task: x\n    check: { run: y, retry: 1 }", /:4: unknown key "steps.a.check.retry". Did you mean "retries"/],
  ["a:\n    task: x\n    check: sh -c 'echo {{input}}'", /:4: .*would be run as code/],
])("a broken override is named by line, and never passed over: %s", (steps, fault) => {
  const library = libraryWith({ "project/workflows/build.crew.yaml": `steps:\n  ${steps}` });
  expect(() => library.find("build")).toThrow(fault);
});

test.each([
  "{{input}}",
  "true && CI=1 {{input}} x",
  "eval {{input}}",
  'bash -lc "ls {{input}}"',
  "node -e 'log(\"{{input}}\")'",
  "echo `echo {{input}}`",
  "echo $(( {{input}} ))",
  "[[ {{input}} -eq 1 ]]",
  "sh <<E\n{{input}}\nE",
  "echo $({{input}})",
  "timeout 60 {{input}}",
  "echo {{input}} | sh",
  "bash -c cat\\ {{input}}",
  'awk "BEGIN { print {{input}} }"',
  "CMD={{input}}; $CMD",
  "test -v {{input}}",
  "echo {{input}} | xargs rm",
  "sudo -u bob {{input}}",
  "docker run image sh -c {{input}}",
  "bash -euo pipefail -c -- {{input}}",
  "node --loader x --eval={{input}}",
  "perl -pe {{input}}",
  "deno eval {{input}}",
  "sed s/a/{{input}}/ f",
  "find . -exec sed -e {{input}} {} +",
  "timeout 5 watch ls {{input}}",
  "ssh host ls {{input}}",
  "command read {{input}}",
  'eval "$(echo {{input}})"',
  "sh <<< {{input}}",
  "echo {{input}} | (cat | python3 -)",
  "read c <<< {{input}}; $c",
  "for c in {{input}}; do $c; done",
  "a[{{input}}]=1",
  `echo \${a:{{input}}}`,
  "echo $'{{input}}'",
  "(( {{input}} ))",
  "for ((i={{input}};;)); do :; done",
  "cat <<'E'\n{{input}}\nE",
  "& {{input}}",
  "echo a >&{{input}}",
  "ls a[$(eval {{input}})]",
  "ls a[$(({{input}}))]",
  "f() { {{input}}; }",
  `echo \${{input}}`,
  `echo "\${{input}}"`,
])("a check that could not keep its value as text is refused: %s", (check) => {
  expect(() => slotsIn(check)).toThrow("{{input}}");
});

test.each([
  "node -c {{input}}",
  "timeout 60 npx vitest run {{input}}",
  "FILE={{input}} npm test",
  "awk -v f={{input}} 'END { print f }' {{input}}",
  "cat {{input}} | node lint.js",
  "sh -c 'wc $1' sh {{input}}",
  "pytest -k read {{input}}",
  "npm run watch -- {{input}}",
  "npm run eval -- {{input}}",
  "make ssh let trap declare unset T={{input}}",
  "grep sed {{input}}",
  "go test -v {{input}}",
  "cargo test -v {{input}}",
  "python -m pytest -c {{input}}",
  "node build.js -p {{input}}",
  "bash run.sh -c {{input}}",
  "sed -f fix.sed {{input}}",
  "perl -i -pe 's/a/b/' {{input}}",
  "env A={{input}} npm test",
  "./scripts/{{input}}.sh",
  "[[ -f {{input}} ]] && wc {{input}}",
  "echo $((1 + 1)) `date` $'a' {{input}}",
  "cat <<E\nx\nE\nwc {{input}}",
  "pytest {{input}} && $PYTHON -V",
  "grep {{input}} 'a | sh'",
  "wc {{input}}; ls | xargs wc",
  "cat {{input}} | python -m json.tool",
  "case {{input}} in a) ls;; esac",
  "diff <(sort {{input}}) b > {{input}}.out",
  "ls {a,b}/{{input}}/*.ts",
  "ls a[{{input}}] 2>&1 &>{{input}}.log",
  "if (Test-Path {{input}}) { npm test }",
  "# {{input}}\neval ls",
])("an ordinary check is accepted: %s", (check) => {
  expect(slotsIn(check).length).toBeGreaterThan(0);
});

test("a value that would be an option is refused, unless -- comes first", () => {
  const values = { input: "--eval=1", steps: {} };
  expect(() => checkOf({ run: "node {{input}}" }, values)).toThrow("it would be an option");
  expect(checkOf({ run: "node -- {{input}}" }, values).shown).toBe("node -- '--eval=1'");
});

test.each([
  "f() { echo $(($1)); }; f {{input}}",
  "n={{input}}; [[ $n -eq 1 ]]",
  `n={{input}}; echo \${PWD:n}`,
  "n={{input}}; let m=n",
])("a value that would run once a variable has carried it into arithmetic is refused: %s", (run) => {
  expect(() => checkOf({ run }, { input: "a[$(echo 1)]", steps: {} })).toThrow("does arithmetic");
  expect(checkOf({ run }, { input: "a[1]", steps: {} }).variables.CREW_VALUE_1).toBe("a[1]");
});

test("any value reaches a check's program unchanged, however it is quoted, and so does the command as shown", async () => {
  const { at } = folderWith({ "matched-by-a-glob": "" });
  const pieces = ["'", '"', "`", "\\", "$", "$(", ")", ";", " ", "\n", "*", "#", "é", "touch x", "{{input}}", "&"];
  const forms = [
    "printf '[%s]' {{input}}",
    "[[ -n x{{input}} ]] && v={{input}} && printf '[%s]' \"$v\"",
    "cat <(printf %s '['{{input}}\"]\") # {{input}}",
    "printf %.0s%s {x,'[{{input}}]'}",
    'printf %.0s%s {x,"[{{input}}]"}',
    'printf %s "[{{input}}]"',
    "printf %s '[{{input}}]'",
    `# it's {{input}}\nprintf %s "$(printf %s "["{{input}}']')"`,
    "true; printf \\\n  %s \\[{{input}}\\]",
  ];
  const value = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(value, fc.constantFrom(...forms), async (input, run) => {
      const { command, shown, variables } = checkOf({ run }, { input, steps: {} });
      const output = (script) =>
        spawnSync("bash", ["-c", script], { cwd: at(), env: variables, encoding: "utf8" }).stdout;
      expect([output(command), output(shown)]).toEqual([`[${input}]`, `[${input}]`]);
    }),
    { seed: 5, numRuns: 100 },
  );
  expect(readdirSync(at())).toEqual(["matched-by-a-glob"]);
});
