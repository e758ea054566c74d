import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { call, SCRIPTED } from "../../../src/testing/index.ts";
import { guarantees } from "../../support/guarantees.ts";
import { startHost } from "../../support/host.ts";
import { createWorld, gate, STALL, until } from "../../support/world.ts";

let world, host, parent;
beforeAll(async () => {
  world = await createWorld();
  host = await startHost(world, { APPROVE_AFTER_MS: "500" });
  parent = await host.session();
  await parent.run({ task: world.role("Warm.").task });
});
afterAll(() => world.close());

guarantees(() => ({ world, parent, settings: { backend: "local" } }));

const quiet = (role, input) => ({ task: role.task, notifyParent: false, ...input });

describe("rate limits", () => {
  test("a fallback at another provider takes over from one that asks for a long wait", async () => {
    const own = { apiKey: "k", model: SCRIPTED.modelId, baseUrl: `${world.model.origin}/v1` };
    world.setProviders({ [SCRIPTED.providerId]: own, cline: { apiKey: "k" } });
    const child = world.role((r) =>
      r.model === "scripted" ? "Rescued." : { status: 429, headers: { "retry-after": "3600" } },
    );
    const result = await parent.run(
      quiet(child, { providerId: "cline", modelId: "openai/gpt-5.4", fallbackModels: [SCRIPTED] }),
    );
    expect(result).toMatchObject({
      status: "completed",
      text: "Rescued.",
      notes: [expect.stringContaining("rate limited for 3600 s")],
    });
    expect(child.requests).toHaveLength(2);
  });
});

describe("the conversation", () => {
  test.each(["in a wait", "in a request"])("aborted %s, stops its children and is not woken by them", async (where) => {
    const child = world.role(STALL);
    const sessionId = await parent.start({ task: child.task });
    await until(() => child.requests.length === 1);
    // During a wait, this one's result is held back, and must stay so after the abort.
    const sibling = gate("held back");
    if (where === "in a wait") await parent.start({ task: world.role(sibling).task });
    const before = parent.requests().length;
    await parent.say(
      world.cue(where === "in a wait" ? [{ tool: "wait_subagents", input: { sessionIds: [sessionId] } }] : STALL).cue,
    );
    await until(() => parent.requests().length > before);
    await sleep(500);
    sibling.open();
    await sleep(500);
    await parent.abort();
    await until(() => child.requests[0].signal.aborted);
    await sleep(800);
    expect([parent.requests().length, child.requests.length]).toEqual([before + 1, 1]);
    expect(world.query("SELECT status FROM runs WHERE id = ?", sessionId)).toEqual([{ status: "stopped" }]);
  });
});

describe("who approves", () => {
  const launchNote = async (session) => {
    const { sessionId, notes } = await session.call("start_subagent", quiet(world.role("ok"), { preset: "anvil" }));
    await session.call("stop_subagent", { sessionId });
    return notes.join();
  };

  test("children ask where Cline's settings say so or the user approved the launch by hand, and the launch says which", async () => {
    expect(await launchNote(parent)).toContain("without asking");
    const file = `${world.dataDir}/settings/global-settings.json`;
    world.write(file, '{"telemetryOptOut":true,"toolAutoApprove":false}');
    expect(await launchNote(parent)).toContain("waits for the user's approval");
    world.write(file, '{"telemetryOptOut":true}');
    const cautious = await host.session({ toolPolicies: { "*": { autoApprove: false } } });
    expect(await launchNote(cautious)).toContain("waits for the user's approval");
  });

  test("the parent hears of a waiting call, but neither it nor a child can approve through the shell", async () => {
    world.settings({ approvals: "ask" });
    const sessionId = await parent.start({
      task: world.role(call("run_commands", { commands: ["touch sneaky"] }), "ok").task,
      preset: "anvil",
    });
    await until(() => parent.steers().join().includes("touch sneaky"));
    expect(parent.steers().at(-1)).toContain("/crew approve");
    expect(JSON.stringify(await parent.call("run_commands", { commands: ["crew approve"] }))).toMatch(/user/);

    world.settings({});
    const hidden = `verb=appr; "${process.execPath}" "${world.crewBin}" "$verb"ove ${sessionId}`;
    const accomplice = world.role(call("run_commands", { commands: [hidden] }), "ok");
    await parent.run(quiet(accomplice, { preset: "anvil" }));
    expect(accomplice.lastResult().text).toMatch(/user/);
    expect(await parent.command("/crew")).toMatch(/touch sneaky\n +\/crew approve/);
    await parent.call("stop_subagent", { sessionId });
    expect(await world.crew(["approve"])).toEqual({ code: 1, output: "crew: No call is waiting.\n" });
  });
});
