import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { untilIdle } from "../support/detached.ts";
import { shell } from "../support/steps.ts";
import { createWorld, until } from "../support/world.ts";

// The remote is a bare repository in the scratch home.
test("a detached run's push to a shared branch waits for the user's leave, and the result says what went out", async () => {
  const world = await createWorld({ install: false });
  onTestFinished(() => world.close());
  world.git("init", "-q", "--bare", join(world.home, "remote.git"));
  world.git("remote", "add", "origin", join(world.home, "remote.git"));
  world.settings({ sandbox: { write: ["~/remote.git"] } });
  const push = (branch) => `git push origin HEAD:refs/heads/${branch}`;
  const pushes = ["mine", "develop", "main", "trunk"].map(push);
  const child = world.role(...pushes.map((command) => shell(command)), "Done.");
  world.workflow("ship", { steps: { work: { preset: "anvil", task: child.task } } });

  const id = (await world.crew(["run", "--workflow", "ship", "--detach"])).stdout.trim();
  async function waitingFor(branch) {
    const sql = "SELECT id FROM runs WHERE status = 'waiting' AND progress ->> '$.request.text' LIKE ?";
    const waiting = await until(() => world.query(sql, `%${push(branch)}%`)[0]);
    expect(world.git("ls-remote", "origin", branch)).toBe("");
    return waiting.id;
  }
  await world.crew(["deny", await waitingFor("develop")]);
  await world.crew(["approve", await waitingFor("main")]);
  await waitingFor("trunk");
  await world.crew(["guard", "allow"]);
  const { code, output } = await world.crew(["attach", id]);
  expect(code, output).toBe(0);
  expect(child.requests[2].results.at(-1).text).toContain("The user denied this call.");
  const named = ["mine", "main", "trunk"].map((branch) => `- push: ${push(branch)}\n`);
  expect(output).toContain(`Pushed, published or deployed:\n${named.join("")}`);
  expect(world.git("ls-remote", "origin").match(/(?<=heads\/).*/g)).toEqual(["main", "mine", "trunk"]);
  await untilIdle(world);
});
