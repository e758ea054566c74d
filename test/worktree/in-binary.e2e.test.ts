import { afterEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { shell } from "../support/steps.ts";
import { createWorld } from "../support/world.ts";

let world;
afterEach(() => world.close());

// The binary runs plugins on Bun, whose file functions accept less than Node's.
test("in Cline's own binary, work is verified, merged byte for byte and recorded for an undo", async () => {
  world = await createWorld();
  const original = "one\r\ntwo\r\nthree\n";
  world.write(".gitattributes", "*.txt text\n");
  world.write(".gitignore", "lib/\n");
  world.write("a.txt", original);
  world.settings({ checks: ["test -s a.txt"] });
  const apart = world.role(
    shell("sed -i s/one/ONE/ a.txt; printf 'new\\r\\n' > b.txt; mkdir lib; echo x > lib/c.js"),
    "Done.",
  );
  const inPlace = world.role(shell("echo d > d.txt"), "Done.");
  const parent = world.role(
    call("start_subagent", { task: apart.task, label: "apart", preset: "anvil", isolation: "worktree", verify: true }),
    call("wait_subagents"),
    call("merge_subagent", { sessionId: "apart" }),
    call("start_subagent", { task: inPlace.task, label: "here", preset: "anvil" }),
    call("wait_subagents", { sessionIds: ["here"] }),
    call("submit_and_exit", { summary: "The work has been delegated.", verified: true }),
  );
  const { output } = await world.cline([parent.task]);

  const [, first, merge, , second] = parent.requests.at(-1).results.map(({ value }) => value);
  expect(first.results[0].verification.verdict, output).toBe("verified");
  expect(first.results[0].notes.join()).toContain("lib/c.js");
  expect(merge, output).toMatchObject({ status: "merged" });
  expect(second.results[0].filesChanged).toEqual(["d.txt"]);
  expect(world.read("a.txt")).toBe(original.replace("one", "ONE"));
  expect(world.read("b.txt")).toBe("new\r\n");
  expect((await world.crew(["undo", "apart"])).code).toBe(0);
  expect(world.read("a.txt")).toBe(original);
});
