import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld } from "../support/world.ts";

let world;
beforeAll(async () => {
  world = await createWorld({ install: false });
});
afterAll(() => world.close());

test.each([
  ["for the user", [], () => join(world.home, ".cline/plugins")],
  ["for the project, from a subfolder", ["--project"], () => join(world.workspace, ".cline/plugins")],
])("install and uninstall %s can be repeated", async (_, flags, folder) => {
  world.write("sub/file", "");
  const crew = (verb) => world.crew([verb, ...flags], { cwd: join(world.workspace, "sub") });
  expect((await crew("install")).code).toBe(0);
  const stale = world.write(join(folder(), "cline-crew/dist/stale.mjs"), "");
  expect((await crew("install")).code).toBe(0);
  expect([readdirSync(folder()), existsSync(stale)]).toEqual([["cline-crew"], false]);
  expect(await crew("uninstall")).toEqual({ code: 0, output: expect.stringContaining("Removed") });
  expect(await crew("uninstall")).toEqual({ code: 0, output: expect.stringContaining("Nothing to remove") });
  expect(readdirSync(folder())).toEqual([]);
});

test("neither touches a folder that someone else put there", async () => {
  const theirs = world.write(join(world.home, ".cline/plugins/cline-crew/work.ts"), "");
  for (const verb of ["install", "uninstall"])
    expect(await world.crew([verb])).toEqual({ code: 1, output: expect.stringContaining("left alone") });
  expect(existsSync(theirs)).toBe(true);
});

test("clean keeps recent handoffs unless told otherwise, and refuses a bad age", async () => {
  const note = world.write(join(world.dataDir, "plugins/subagents/handoffs/c/note.md"), "");
  expect((await world.crew(["clean"])).output).toMatch(/^Removed 0 runs and 0 handoff/);
  expect(await world.crew(["clean", "--older-than", "soon"])).toEqual({
    code: 2,
    output: expect.stringContaining("number of days"),
  });
  expect(existsSync(note)).toBe(true);
  const byAgent = await world.crew(["clean", "--older-than", "0"], { env: { CLINE_ACTIVE: "true" } });
  expect(byAgent).toEqual({ code: 1, output: expect.stringContaining("Only the user can remove runs") });
  expect((await world.crew(["clean", "--older-than", "0"])).output).toMatch(/1 handoff/);
  expect(existsSync(note)).toBe(false);
});
