import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { untilIdle } from "../support/detached.ts";
import { shell } from "../support/steps.ts";
import { createWorld } from "../support/world.ts";

// The remote is a bare repository in the scratch home.
test("a detached run's push to a shared branch waits for the user's leave, and the result says what went out", async () => {
  const world = await createWorld({ install: false });
  onTestFinished(() => world.close());
  world.git("init", "-q", "--bare", join(world.home, "remote.git"));
  world.git("remote", "add", "origin", join(world.home, "remote.git"));
  world.settings({ sandbox: { write: ["~/remote.git"] } });
  const push = (branch) => `git push origin HEAD:refs/heads/${branch}`;
  const allowHeld = async ({ results }) => {
    expect(world.git("ls-remote", "origin", "main")).toBe("");
    await world.crew(["guard", "allow", results.at(-1).text.match(/\(publish\).*crew guard allow (\w+)/)[1]]);
    return shell(push("main"));
  };
  const child = world.role(shell(push("mine")), shell(push("develop")), shell(push("main")), allowHeld, "Done.");
  world.workflow("ship", { steps: { work: { preset: "anvil", task: child.task } } });

  const id = (await world.crew(["run", "--workflow", "ship", "--detach"])).stdout.trim();
  const { code, output } = await world.crew(["attach", id]);
  expect(code, output).toBe(0);
  expect(output).toContain(`Pushed, published or deployed:\n- push: ${push("mine")}\n- push: ${push("main")}\n`);
  expect(output.match(/The guard held `.*?`/g)).toEqual([`The guard held \`${push("develop")}\``]);
  expect(world.git("ls-remote", "origin").match(/(?<=heads\/).*/g)).toEqual(["main", "mine"]);
  await untilIdle(world);
});
