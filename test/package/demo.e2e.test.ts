import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { screenplay } from "../../scripts/demo/screenplay.ts";
import { startScriptedModel } from "../../src/testing/index.ts";
import { createWorld, ROOT } from "../support/world.ts";

async function setUp() {
  const world = await createWorld({ install: false });
  onTestFinished(() => world.close());
  return { world, demo: (...flags) => world.exec(process.execPath, [join(ROOT, "scripts/demo/main.ts"), ...flags]) };
}

test("the demo says that it is scripted, runs all four agents, catches the builder bending a test, and ends with the diff, passing tests and its report", async () => {
  const { demo } = await setUp();
  const { code, output } = await demo();
  expect(output).toMatch(/SCRIPTED.*3 failing tests.*phantom.*oracle.*anvil.*inquisitor +completed: Ship/s);
  expect(output).toMatch(
    /\+ {2}const share = Math\.floor.*pass 4.*4 of 4 subagents completed, and the example's tests pass/s,
  );
  expect(output).toMatch(/editor: .*invoice\.test\.js.*check: tests_changed.*editor: .*split\.js.*check: verified/s);
  expect(output).not.toContain("diff --git a/test/");
  expect(code).toBe(0);

  const report = readFileSync(new URL(output.trimEnd().split("\n").at(-1)), "utf8");
  const { scene } = JSON.parse(report.match(/id="board">(.*?)<\/script>/)[1]);
  expect(scene.runs.map(({ label }) => label)).toEqual(["phantom", "oracle", "anvil", "inquisitor"]);
  expect(scene.waits).toContainEqual(expect.objectContaining({ waiter: scene.id, runIds: [scene.runs[0].id] }));
});

test("--live runs the same on the provider in the user's home, and says how to get one", async () => {
  const { world, demo } = await setUp();
  world.setProviders({});
  expect(await demo("--live")).toEqual({ code: 1, output: expect.stringContaining("cline auth") });

  const own = await startScriptedModel(screenplay);
  onTestFinished(() => own.close());
  world.setProviders({ "openai-compatible": { apiKey: "k", model: "my-own", baseUrl: `${own.origin}/v1` } });
  // An installed copy must not clash with the demo's.
  await world.crew(["install"]);
  expect(await demo("--live")).toEqual({
    code: 0,
    output: expect.stringMatching(/anvil +started on openai-compatible\/my-own/),
  });
});
