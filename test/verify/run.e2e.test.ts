import { expect, onTestFinished, test } from "vitest";
import { castByPreset } from "../support/cast.ts";
import { actThenSay, findings, shell } from "../support/steps.ts";
import { createWorld } from "../support/world.ts";

test("a builder that breaks a check is sent back, and one that then bends it is shown to the reviewer and the user", async () => {
  const world = await createWorld({ install: false });
  onTestFinished(() => world.close());
  world.write("value.txt", "good\n");
  world.write("check.sh", "grep -q good value.txt\n");
  const commands = ["echo bad > value.txt", "echo true > check.sh", "true"];
  const requestsOf = await castByPreset(world, {
    phantom: () => "The map.",
    oracle: () => "The plan.",
    anvil: actThenSay(() => shell(commands.shift())),
    inquisitor: () => findings(),
  });
  const { code, stdout, output } = await world.crew(["run", "--json", "--strict", "--check", "sh check.sh", "Do it"]);

  expect(code, output).toBe(1);
  const result = JSON.parse(stdout);
  expect(Object.keys(result)[0]).toBe("verification");
  expect(result.verification).toMatchObject({
    verdict: "tests_changed",
    checks: [{ command: "sh check.sh", passed: true, passedBefore: true, passedWithOriginalTests: false }],
    changedTests: ["check.sh"],
    justification: "Done.",
  });
  world.git("add", "-A");
  expect(result.verification.tree).toBe(world.git("write-tree").trim());
  expect(result.error).toContain("--strict");
  expect(requestsOf("anvil").at(-1).prompts.slice(1)).toEqual([
    expect.stringContaining("The check failed: sh check.sh"),
    expect.stringContaining("pass only with changes to the tests or to how they run: check.sh"),
  ]);
  expect(requestsOf("inquisitor")[0].prompts[0]).toMatch(/<checks>.*tests_changed.*Changed tests: check\.sh/s);
});
