import { randomBytes } from "node:crypto";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { shell } from "../support/steps.ts";
import { createWorld, STALL, until } from "../support/world.ts";

test("items hand their files on, a kill loses nothing, and clean gives the space back", async () => {
  const world = await createWorld();
  onTestFinished(() => world.close());
  const worktrees = () => readdirSync(join(world.dataDir, "plugins/subagents/worktrees"));
  const look = shell("ls -A; ls -i kept; git log --format=%s; touch left.tmp; echo more >> log; git commit -qam Item");
  const [item, last] = [world.role(look, "Done.", look, "Done.", look, "Done."), world.role(STALL, "Last.")];
  const identity = { "user.name": "test", "user.email": "test@localhost" };
  for (const [key, value] of Object.entries(identity)) world.git("config", key, value);
  world.workflow("w", {
    steps: {
      change: { preset: "anvil", foreach: "*.txt", concurrency: 1, isolation: "worktree", task: item.task },
      last: { needs: ["change"], task: last.task },
    },
  });
  for (const name of ["a.txt", "b.txt", "c.txt", "kept", "log"]) world.write(name, "");
  world.write(".gitignore", "*.tmp\n");
  world.git("add", ".");
  world.git("commit", "-qm", "Files");
  writeFileSync(join(world.workspace, "small.bin"), randomBytes(2 * 2 ** 20));
  writeFileSync(join(world.workspace, "large.bin"), randomBytes(11 * 2 ** 20));
  const objects = () => Number(/^size: (\d+)/m.exec(world.git("count-objects", "-v"))[1]);

  const run = world.crew(["run", "-w", "w"]);
  await until(() => last.requests.length > 0);
  run.child.kill("SIGKILL");
  await run;
  const seen = item.requests.flatMap(({ results }) => results.map(({ value }) => value[0].result));
  expect([seen.length, seen[2]]).toEqual([3, seen[1]]);
  expect(seen[2]).toContain("small.bin");
  expect(seen[2]).not.toMatch(/left\.tmp|Item|large\.bin/);
  expect([world.read("log"), worktrees()]).toEqual(["more\n".repeat(3), [expect.stringMatching(/\.spares$/)]]);
  expect(objects()).toBeLessThan(1024);

  expect((await world.crew(["clean"])).output).toContain("Freed 2 MB of snapshots.");
  expect(worktrees()).toEqual([]);
  const { code, output } = await world.crew(["run", "--resume"]);
  expect(code, output).toBe(0);
  expect(output).toContain("large.bin");
  expect(statSync(join(world.workspace, "large.bin")).size).toBe(11 * 2 ** 20);
  world.git("fsck", "--strict");
});
