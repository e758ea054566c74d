import { expect, onTestFinished, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { findings } from "../support/steps.ts";
import { itemOf } from "./landing-support.ts";

test("a review that its condition skips passes, and one whose reviewer was allowed to fail does not", async () => {
  const world = await createFakeWorld();
  onTestFinished(() => world.close());
  const found = findings({ severity: "minor", title: "Typo", file: "b/db.js", line: 1 });
  const role = world.role((request) => (itemOf(request) === "ok" ? found : call("give_up", { reason: "No." })));
  const look = { task: `${role.task} <<{{item}}>>`, foreach: ["ok", "bad"], outputSchema: "findings" };
  const review = async (fields) => {
    world.workflow("w", { steps: { look: { ...look, ...fields } } });
    const { code, stdout } = await world.crew(["run", "-w", "w", "--fail-on", "major", "--format", "github"]);
    return [code, stdout];
  };

  expect(await review({ if: "false" })).toEqual([0, "No findings.\n"]);
  expect(await review({ continueOnError: true })).toEqual([
    1,
    expect.stringMatching(/incomplete.::A reviewer failed in look.\n::notice file=db.js,/),
  ]);
});
