import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, beforeEach, expect, inject, test, vi } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { shell } from "../support/steps.ts";

const { openCrew } = await import(pathToFileURL(`${inject("fakeFolder")}/index.mjs`).href);

let world, crew;
beforeEach(async () => {
  for (const mark of ["CLINE_CREW_CHILD_OF", "CLINE_CONNECTOR_CLI_LAUNCH", "CLINE_ACTIVE"]) vi.stubEnv(mark, "");
  world = await createFakeWorld();
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await crew.close();
  await world.close();
});

async function ended(role, env) {
  crew = await openCrew({ cwd: world.workspace, env: { ...world.env, ...env } });
  const run = await crew.start({ preset: "anvil", task: role.task });
  await run.result();
  return run;
}

test("an undone run reads so, hears of it when it goes on, and then has only its new changes", async () => {
  const child = world.role(shell("echo 1 > first"), "Done.", shell("echo 2 > second"), "Done.");
  const run = await ended(child);
  expect(await run.undo()).toMatchObject({ outcome: "undone", unrecorded: [] });
  expect([(await run.status()).undone, (await run.undo()).outcome]).toEqual([true, "nothing"]);
  await run.send("Try again.");
  const { undone, filesChanged } = await run.result();
  expect([undone, filesChanged]).toEqual([undefined, ["second"]]);
  expect(child.requests[2].prompts.at(-1)).toContain("has undone");
  expect(await run.diff()).not.toContain("first");
  expect((await run.undo({ redo: true })).outcome).toBe("redone");
  expect((await run.result()).filesChanged).toEqual(["first", "second"]);
});

test("a run that could write and does not starts no git", async () => {
  const [bin, log] = [join(world.home, "bin"), join(world.home, "git.log")];
  world.write(join(bin, "git"), `#!/bin/sh\necho "$@" >> '${log}'\nPATH='${world.env.PATH}' exec git "$@"\n`);
  chmodSync(join(bin, "git"), 0o755);
  const child = world.role("Nothing to do.", "Still nothing.", shell("true"), "Done.");
  const run = await ended(child, { PATH: `${bin}:${world.env.PATH}` });
  // Opening the crew asks git for the workspace.
  rmSync(log, { force: true });
  await run.send("Look again.").then(run.result);
  expect(existsSync(log)).toBe(false);
  await run.send("Run something.").then(run.result);
  expect(existsSync(log)).toBe(true);
});

test("outside git the edited files are named, and an undo says why it cannot be", async () => {
  rmSync(join(world.workspace, ".git"), { recursive: true });
  const run = await ended(world.role(call("editor", { path: "a", new_text: "a" }), "Done."));
  expect(await run.result()).toMatchObject({
    filesChanged: ["a"],
    notes: expect.not.arrayContaining([expect.stringContaining("git")]),
  });
  await expect(run.undo()).rejects.toThrow("only for files in a git repository");
});
