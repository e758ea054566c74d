import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { READ_ONLY_REFUSAL } from "./sandbox.ts";
import { shell } from "./steps.ts";
import { STALL, until } from "./world.ts";

/** What holds for a child's commands on every backend of this machine. `stage()` is as for `guarantees`. */
export function commandGuarantees(stage) {
  describe("commands", () => {
    let world, parent;
    const settings = (values) => world.settings({ ...stage().settings, ...values });
    beforeEach(() => {
      ({ world, parent } = stage());
      settings({});
    });
    const start = (role, input) => parent.start({ task: role.task, preset: "anvil", notifyParent: false, ...input });
    const run = async (role, input) => parent.wait(await start(role, input));
    const shellsOf = (role) => role.requests[0].tools.filter(({ name }) => name === "run_commands");
    const isRunning = (command) => world.processes().includes(command);

    test("the one run_commands states its time, and a time-out gives the output so far", async () => {
      const usual = world.role("ok");
      await run(usual);
      expect(shellsOf(usual).map(({ description }) => description)).toEqual([expect.stringContaining("600 seconds")]);
      settings({ commandTimeoutSeconds: 1 });
      const child = world.role(shell("echo so far; sleep 961"), "ok");
      await run(child);
      expect(child.lastResult().value).toMatchObject([
        { success: false, result: expect.stringMatching(/timed out after 1 s.*so far/s) },
      ]);
      expect(isRunning("sleep 961")).toBe(false);
    });

    test("background processes last between calls and turns, are named in the result, and end at a stop", async () => {
      const child = world.role(shell("setsid sleep 962 & echo $!"), STALL, "Done.", "Done again.");
      const sessionId = await start(child);
      await until(() => child.requests.length === 2);
      const named = expect.stringContaining(`pid ${child.lastResult().value[0].result.trim()} (sleep 962)`);
      for (const prompt of ["Finish now.", "Once more."]) {
        await parent.call("message_subagent", { sessionId, prompt, notifyParent: false });
        expect((await parent.wait(sessionId)).notes).toEqual([named]);
      }
      expect(isRunning("sleep 962")).toBe(true);
      expect((await parent.call("stop_subagent", { sessionId })).notes).toBeUndefined();
      await until(() => !isRunning("sleep 962"));
    });

    test("they end with a child that fails", async () => {
      const child = world.role(shell("nohup sleep 963 >/dev/null &"), { status: 401, text: "no access" });
      expect((await run(child)).status).toBe("failed");
      expect(child.lastResult().value[0].success).toBe(true);
      expect(isRunning("sleep 963")).toBe(false);
    });

    test("a call whose output changes is no loop until the output stays the same", async () => {
      const child = world.role(shell("echo >>polls.log; head -6 polls.log | wc -l"));
      expect(await run(child)).toMatchObject({ status: "limit_reached", reason: expect.stringContaining("repeating") });
      expect(child.requests.findIndex(({ prompts }) => prompts.at(-1).includes("same call"))).toBe(8);
      expect(child.requests).toHaveLength(10);
    });

    test("a refusal names each refused command, and a read-only child's others run", async () => {
      const batch = call("run_commands", {
        commands: ["git reset --hard", "echo fine", "touch batch", "git clean -fdx"],
      });
      const [builder, reader] = [world.role(batch, "ok"), world.role(batch, "ok")];
      await run(builder);
      expect(builder.lastResult().text).toMatch(/- git reset --hard \(.*- git clean -fdx \(/s);
      expect(builder.lastResult().text).not.toContain("touch");
      await run(reader, { preset: "phantom" });
      const refused = (query) => ({ query, success: false, error: expect.stringContaining("crew guard") });
      expect(reader.lastResult().value).toMatchObject([
        refused("git reset --hard"),
        { result: "fine\n", success: true },
        { query: "touch batch", success: false },
        refused("git clean -fdx"),
      ]);
      expect(JSON.stringify(reader.lastResult().value[2])).toContain(READ_ONLY_REFUSAL);
      expect(existsSync(join(world.workspace, "batch"))).toBe(false);
    });
  });
}
