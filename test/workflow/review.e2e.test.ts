import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { castByPreset } from "../support/cast.ts";
import { findings } from "../support/steps.ts";
import { createWorld } from "../support/world.ts";

let world;
beforeEach(async () => {
  world = await createWorld({ install: false });
});
afterEach(() => world.close());

test("a review in CI is given the diff, fails on its findings, and can be printed again", async () => {
  world.git("tag", "start");
  world.write("db.js", "query('a' + name);\n");
  world.git("add", ".");
  world.git("commit", "-qm", "Add a query");
  const replies = {
    correctness: findings({
      severity: "minor",
      title: "Unescaped name",
      file: join(world.workspace, "db.js"),
      line: 1,
    }),
    safety: findings({ severity: "major", title: "SQL injection", file: "./db.js", line: 1 }),
    tests: findings(),
  };
  const requestsOf = await castByPreset(world, {
    inquisitor: ({ prompts }) => replies[/Your angle is (\w+)/.exec(prompts.join())[1]],
  });
  const review = (...flags) => world.crew(["run", "-w", "review", ...flags], { env: { GITHUB_ACTIONS: "true" } });

  expect(await review("--base", "absent")).toEqual({ code: 1, output: expect.stringContaining('"absent" is not in') });
  const empty = await review("--base", "HEAD", "--format", "sarif", "--fail-on", "minor");
  expect([empty.code, JSON.parse(empty.stdout).runs[0].results]).toEqual([0, []]);
  world.workflow("plain", { steps: { a: { task: "Look." } } });
  expect((await world.crew(["run", "-w", "plain", "--fail-on", "major"])).code).toBe(2);
  expect(requestsOf("inquisitor")).toEqual([]);

  const { code, stdout, output } = await review("--base", "start", "--fail-on", "major", "--format", "github");
  expect([code, stdout]).toEqual([
    1,
    "::warning file=db.js,line=1,title=major%3A SQL injection::SQL injection%0A%0AAlso reported as: Unescaped name\n1 finding: 1 major.\n",
  ]);
  expect(output).toContain("since start (1 file changed, +1 -0)");
  expect(requestsOf("inquisitor").map(({ prompts }) => prompts.join().includes("+query('a' + name);"))).toEqual([
    true,
    true,
    true,
  ]);
  const again = await world.crew(["attach", "--format", "markdown", "--fail-on", "critical"]);
  expect([again.code, again.stdout]).toEqual([0, expect.stringContaining("### 1. major: SQL injection")]);

  replies.tests = "I forget the form.\n::error::planted";
  const partial = await review("--base", "start", "--fail-on", "critical", "--format", "sarif");
  expect([partial.code, JSON.parse(partial.stdout).runs[0]]).toMatchObject([
    1,
    { invocations: [{ executionSuccessful: false }], results: [{ level: "warning" }] },
  ]);
  expect(partial.output).not.toMatch(/^\s*::/m);
});

test("a starter workflow runs as it is, names its schema, and is never overwritten", async () => {
  expect((await world.crew(["new", "workflow", "My flow"])).output).toContain("--dry-run --workflow 'My flow'");
  const { code, output } = await world.crew(["run", "--dry-run", "--workflow", "My flow"]);
  expect([code, output]).toEqual([0, expect.stringMatching(/plan: oracle.*build: anvil.*review: inquisitor/s)]);
  const schema = new URL(/\$schema=(.+)/.exec(world.read(".cline/workflows/my-flow.crew.yaml"))[1]);
  expect(Object.keys(JSON.parse(readFileSync(schema, "utf8")).properties)).toContain("steps");
  expect(existsSync(new URL("crew.schema.json", schema))).toBe(true);
  expect(await world.crew(["new", "workflow", "my-flow"])).toEqual({
    code: 1,
    output: expect.stringContaining("exists"),
  });
});
