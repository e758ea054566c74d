import { afterAll, beforeAll, expect, test } from "vitest";
import { guarantees } from "./support/guarantees.ts";
import { startHost } from "./support/host.ts";
import { createWorld } from "./support/world.ts";

let world, parent;
beforeAll(async () => {
  world = await createWorld();
  world.onClose(() => world.cline(["hub", "stop"]));
  parent = await (await startHost(world)).session();
});
afterAll(() => world.close());

test("without a hub it fails clearly and starts none; the next child finds the hub that was started since", async () => {
  world.settings({ backend: "hub" });
  const input = { task: world.role("ok").task, notifyParent: false };
  expect(await parent.run(input)).toMatchObject({
    status: "failed",
    error: expect.stringContaining("cline hub start"),
  });
  expect(world.processes().join()).not.toContain("hub-daemon");
  await world.cline(["hub", "start"]);
  expect((await parent.run(input)).status).toBe("completed");
});

guarantees(() => ({ world, parent, settings: { backend: "hub" } }));

test("ended children are not left in cline history", async () => {
  const { output } = await world.cline(["history", "--json"]);
  expect(output).toContain(parent.sessionId);
  expect(output).not.toMatch(/"sessionId": ?"crew_/);
});
