import { createRequire } from "node:module";
import { describe, expect, test } from "vitest";
import { withoutLogCommands } from "../../src/text/ci-log.ts";
import { asAnnotations } from "../../src/view/review/github.ts";
import { asMarkdown } from "../../src/view/review/markdown.ts";
import { asSarif } from "../../src/view/review/sarif.ts";
import { mergeFindings } from "../../src/workflow/definition/findings.ts";

const at = (line, title, detail, file = "db.js") => ({ severity: "major", file, line, title, detail });
const merged = (...reviews) => mergeFindings(reviews.map((findings) => ({ findings }))).findings;

describe("one fault appears once", () => {
  const injection = at(9, "SQL injection in findUser", "The name is concatenated into the query string.");
  test.each([
    ["other words on its line", at(9, "Unescaped input reaches the query"), 1],
    ["a bare title on its line", at(9, "Attacker controls statement"), 1],
    ["like words two lines on", at(11, "findUser is open to injections"), 1],
    ["another spelling of its place", at(undefined, "Injectable SQL", undefined, ".\\db.js:9"), 1],
    ["nearly its title, with no line", at(undefined, "SQL injection in findUser()"), 1],
    ["another fault on its line", at(9, "Connection never released", "After an error the pool loses one socket."), 2],
    ["another fault nearby", at(10, "Result is not awaited"), 2],
    ["the same mistake far away", at(90, injection.title), 2],
    ["the same mistake in another file", at(9, injection.title, undefined, "api.js"), 2],
  ])("%s", (_, other, count) => {
    expect([merged([injection], [other]).length, merged([other], [injection]).length]).toEqual([count, count]);
  });

  test("it takes the worst severity and keeps all words, and two faults on a line each find their twin", () => {
    const worse = { ...at(9, "Query can be injected", "Use parameters."), severity: "critical" };
    expect(merged([at(9, "Missing await"), injection], [worse, at(9, "Call is not awaited")])).toEqual([
      { ...worse, detail: `Use parameters.\nAlso reported as: ${injection.title}\n${injection.detail}` },
      at(9, "Missing await", "Also reported as: Call is not awaited"),
    ]);
  });

  test("what one reviewer lists apart stays apart", () => {
    expect(merged([at(9, "Unused import a"), at(9, "Unused import b")])).toHaveLength(2);
  });
});

describe("a model's text stays text", () => {
  const text =
    "50% [x](https://example.com) ![i](y) <img> @team #12 {0}\r\n::add-mask::a\n# Head\n```\n\u001b[2J ##[error]";
  const findings = merged([
    { severity: "critical", title: text, detail: text, file: "sp ace/a,b#1%ü\ud800.js", line: 3 },
    { severity: "major", title: "Key", detail: "Authorization: Bearer hunter2", file: "../outside", line: 0 },
    { severity: "minor", title: " ", line: -1 },
  ]);
  const review = { findings, summary: text, firstFile: "first.js", shortfall: text };

  test("in SARIF, which is valid against the 2.1.0 schema", () => {
    // The schema is written for the validator that comes with it.
    const load = createRequire(createRequire(import.meta.url).resolve("@microsoft/jest-sarif"));
    const ajv = new (load("ajv"))({ format: "full", schemaId: "auto" });
    const validate = ajv
      .addMetaSchema(load("ajv/lib/refs/json-schema-draft-04.json"))
      .compile(load("./schemas/sarif-2.1.0-rtm.5.json"));
    const log = JSON.parse(asSarif(review));
    for (const it of [log, JSON.parse(asSarif({ findings: [] }))]) expect(validate(it) || validate.errors).toBe(true);
    expect(validate({ ...log, runs: [{ ...log.runs[0], results: [{ level: "major" }] }] })).toBe(false);
    const [{ results, invocations }] = log.runs;
    expect(results.map(({ level, locations }) => [level, locations[0].physicalLocation.artifactLocation.uri])).toEqual([
      ["error", "sp%20ace/a%2Cb%231%25%C3%BC%EF%BF%BD.js"],
      ["warning", "first.js"],
      ["note", "first.js"],
    ]);
    expect(results[0].message.text).toContain("\\[x\\](https://example.com) !\\[i\\](y) <img> @team #12 {{0}}");
    expect(invocations[0].executionSuccessful).toBe(false);
  });

  test("in annotations, where each finding is one command", () => {
    expect(asAnnotations(review).split(/[\r\n]/)).toEqual([
      expect.stringMatching(/^::error title=The review is incomplete\.::50%25 /),
      expect.stringMatching(
        /^::error file=sp ace\/a%2Cb#1%25ü.\.js,line=3,title=critical%3A [^:,]+::50%25 .*%0A::add-mask/,
      ),
      expect.stringMatching(/^::warning title=major%3A Key::Key%0A.*\.\.\/outside$/),
      "::notice title=minor%3A ::The reviewer gave no title.",
      "3 findings: 1 critical, 1 major, 1 minor.",
    ]);
  });

  test("in Markdown", () => {
    const page = asMarkdown(review);
    expect(page.match(/^#+ \w+/gm)).toEqual(["## Review", "### 1", "### 2", "### 3", "### What"]);
    expect(page.replace(/\\./g, "")).not.toMatch(/[<[`]|:\/\/|@team|#12|^::/m);
  });

  test("in all of them, and in the log", () => {
    for (const write of [asMarkdown, asAnnotations, asSarif])
      for (const hidden of ["hunter2", "\u001b"]) expect(write(review)).not.toContain(hidden);
    expect(withoutLogCommands("a::b\n  ::error::c ##[error]d")).toBe("a::b\n  : :error::c ## [error]d");
  });
});
