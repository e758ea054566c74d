import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createWorld } from "../support/world.ts";

test("Cline's catalog is loaded and saved for an alias, and not for a launch without one", async () => {
  const world = await createWorld({ install: false, provider: "anthropic" });
  onTestFinished(() => world.close());
  const saved = join(world.dataDir, "plugins/subagents/models/anthropic.json");
  world.workflow("one", { steps: { step: { task: "Look.", preset: "quick" } } });
  async function modelFor(model) {
    world.preset("quick", { description: "Quick.", model });
    const { stdout } = await world.crew(["run", "--workflow", "one", "--dry-run", "--json"]);
    return [JSON.parse(stdout).steps[0].model, existsSync(saved)];
  }
  expect(await modelFor("inherit")).toEqual(["anthropic/claude-sonnet-4-5", false]);
  expect(await modelFor("haiku")).toEqual(["anthropic/claude-haiku-5-5", true]);
  world.write(saved, JSON.stringify({ at: Date.now(), models: [{ id: "claude-haiku-9" }] }));
  expect(await modelFor("haiku")).toEqual(["anthropic/claude-haiku-9", true]);
});
