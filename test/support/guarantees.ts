import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, describe, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import {
  expectRecalled,
  isFolded,
  reading,
  recalling,
  SMALL_CONTEXT,
  setWindow,
  wasCompacted,
} from "./long-conversation.ts";
import { busywork, gate, STALL, toolNames, until } from "./world.ts";

/**
 * What holds on every backend. `stage()` gives the world, the parent and the settings that select the backend. Children
 * here have `notifyParent: false` unless a test is about pushing, so that the one parent is woken by nothing else.
 */
export function guarantees(stage) {
  let world, parent, settings;
  let serial = 0;
  beforeEach(() => {
    ({ world, parent } = stage());
    settings = (values) => world.settings({ ...stage().settings, ...values });
    settings({});
  });
  const start = (role, input) => parent.start({ task: role.task, notifyParent: false, ...input });
  const run = async (role, input) => parent.wait(await start(role, input));
  const message = (sessionId, prompt, input) => parent.call("message_subagent", { sessionId, prompt, ...input });
  const exists = (path) => existsSync(join(world.workspace, path));
  /** A command that runs until it is killed, and a way to see whether it does. */
  function endlessCommand() {
    const command = `sleep ${7000 + serial++}`;
    return {
      reply: call("run_commands", { commands: [command] }),
      isRunning: () => world.processes().includes(command),
    };
  }

  describe("working", () => {
    test("a child's long history is folded, kept whole in the ledger, and recalled after a steer", async () => {
      settings({ context: SMALL_CONTEXT });
      const child = world.role(...reading(world, 8), STALL, ...recalling, "Recalled.");
      const sessionId = await start(child);
      await until(() => child.requests.length === 9);
      expect(isFolded(child.requests[8])).toBe(true);
      await message(sessionId, "Look at the first again.", { notifyParent: false });
      expect(await parent.wait(sessionId)).toMatchObject({ status: "completed", text: "Recalled." });
      expectRecalled(child.requests);
      expect(child.requests.at(-1).prompts.join()).toContain("Look at the first again.");
      const saved = world.query("SELECT body FROM messages WHERE run_id = ?", sessionId).map(({ body }) => body);
      expect(saved.join()).toContain("chapter 1, line 219");
      expect(saved.join()).not.toContain("This record");
    });

    test("folding scales to a child's window; only a hub, which counts before it, compacts as well", async () => {
      const providers = join(world.dataDir, "settings/providers.json");
      const before = readFileSync(providers);
      setWindow(world, 32_000);
      const child = world.role(...reading(world, 10), call("recall_output", { query: "chapter 0, line 7:" }), "Found.");
      await run(child).finally(() => world.write(providers, before));
      expect(child.requests.some(isFolded)).toBe(true);
      expect(child.requests.some(wasCompacted)).toBe(stage().settings?.backend === "hub");
      expect(child.lastResult().value.matches[0].what).toContain("chapter-0.txt");
    });

    test("a child edits, runs commands and hands off; the result has its tokens, cost, time and files", async () => {
      world.write("dirty.txt", "the user's own change");
      const usage = { input: 1000, output: 50, cost: 0.25 };
      const child = world.role(
        { usage, ...call("editor", { path: join(world.workspace, "made.txt"), new_text: "by editor" }) },
        { usage, ...call("run_commands", { commands: ["echo x > 'by shell é.txt'"] }) },
        { usage, ...call("save_handoff", { path: "note.md", content: "shared" }) },
        { usage, text: "Built.", delayMs: 200 },
      );
      const result = await run(child, { preset: "anvil" });
      expect(result).toMatchObject({
        status: "completed",
        tokens: 4200,
        cost: 1,
        filesChanged: ["made.txt", "by shell é.txt"],
      });
      expect(result.seconds).toBeGreaterThanOrEqual(0.2);
      expect(world.read("made.txt")).toBe("by editor");
      expect((await parent.call("read_handoff", { path: "note.md" })).text).toBe("shared");
      expect(toolNames(child.requests[0])).not.toContain("start_subagent");
    });

    test("allowlists hold", async () => {
      world.preset("reader", { tools: ["read_files"], skills: ["debugging"] });
      const calls = [
        { tool: "run_commands", input: { commands: ["touch forbidden"] } },
        { tool: "get_skill", input: { name: "migration" } },
        { tool: "get_skill", input: { name: "debugging" } },
      ];
      const child = world.role({ calls }, "ok");
      await run(child, { preset: "reader" });
      expect(exists("forbidden")).toBe(false);
      expect(child.requests[1].results.map(({ text }) => text.includes("# "))).toEqual([false, false, true]);
    });

    test("a message steers a running child and continues a finished one", async () => {
      const child = world.role(STALL, "Steered.", "Continued.");
      const sessionId = await start(child);
      await until(() => child.requests.length === 1);
      await message(sessionId, "Turn left.");
      expect((await parent.wait(sessionId)).text).toBe("Steered.");
      await message(sessionId, "Go on.", { notifyParent: false });
      expect((await parent.wait(sessionId)).text).toBe("Continued.");
      expect(child.requests[2].messages.map(({ text }) => text).join()).toMatch(/Play.*Turn left.*Steered.*Go on/s);
    });

    test("a fork starts from the parent's conversation, and others do not", async () => {
      await parent.call("save_handoff", { path: "known.md", content: "the parent's discovery" });
      await parent.call("read_handoff", { path: "known.md" });
      const [fork, fresh] = [world.role("ok"), world.role("ok")];
      expect((await run(fork, { context: "fork" })).status).toBe("completed");
      await run(fresh);
      expect(fork.lastResult().value.text).toBe("the parent's discovery");
      expect(fork.requests[0].prompts.at(-1)).toContain(fork.task);
      expect(fresh.requests[0].messages).toHaveLength(2);
    });

    test("outputSchema: errors go back to the child, and data comes to the parent", async () => {
      const outputSchema = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };
      const mender = world.role("Three.", '{"count":"3"}', 'Here:\n```json\n{"count":3}\n```');
      expect(await run(mender, { outputSchema })).toMatchObject({ status: "completed", data: { count: 3 } });
      expect(mender.requests[0].system).toContain('"required":["count"]');
      expect(mender.requests[2].prompts.at(-1)).toContain("/count must be integer");
    });

    test("fallback models take over in turn, with the history", async () => {
      const child = world.role(call("list_skills"), (r) =>
        r.model === "third" ? "Rescued." : { status: 401, text: "no access" },
      );
      const result = await run(child, { fallbackModels: ["second", "third"] });
      expect(result).toMatchObject({ status: "completed", text: "Rescued.", model: "openai-compatible/third" });
      expect(result.notes[0]).toMatch(/second took over from .*scripted.*no access/);
      expect(child.requests.map(({ model }) => model)).toEqual(["scripted", "scripted", "second", "third"]);
      expect(child.lastResult().tool).toBe("list_skills");
    });

    test("ask_parent wakes a wait, and a message answers it", async () => {
      const question = gate(call("ask_parent", { question: "Tabs or spaces?" }));
      const child = world.role(question, (r) => `Chose ${r.results[0].value.answer}`);
      const sessionId = await start(child);
      const before = parent.requests().length;
      const woken = parent.call("wait_subagents", { sessionIds: [sessionId] });
      await until(() => parent.requests().length > before && child.requests.length === 1);
      await sleep(1000);
      question.open();
      expect(await woken).toMatchObject({ status: "waiting", results: [{ sessionId, text: "Tabs or spaces?" }] });
      expect(await parent.call("get_subagent", { sessionId })).toMatchObject({
        status: "waiting",
        text: "Tabs or spaces?",
      });
      await message(sessionId, "tabs");
      expect(await parent.wait(sessionId)).toMatchObject({ status: "completed", text: "Chose tabs" });
    });
  });

  describe("limits", () => {
    const wasWarned = (request) => request.prompts.at(-1).includes("Wrap up now");

    test("maxCost: warned near it, stopped within one request of it, with the partial work", async () => {
      const child = world.role(busywork({ usage: { input: 100, output: 10, cost: 0.1 } }));
      const result = await run(child, { maxCost: 0.35 });
      expect(result).toMatchObject({
        status: "limit_reached",
        reason: expect.stringContaining("maxCost"),
        tokens: 440,
      });
      expect(result.text).toMatch(/Step 1 done.*Step 4 done/s);
      expect(child.requests.map(wasWarned)).toEqual([false, false, false, true]);
    });

    test("timeoutSeconds cuts a request off, and keeps what was streamed", async () => {
      const child = world.role({ ...STALL, text: "So far I found" });
      const result = await run(child, { timeoutSeconds: 2 });
      expect(result).toMatchObject({
        status: "limit_reached",
        text: "So far I found",
        reason: expect.stringContaining("timeoutSeconds"),
      });
      await until(() => child.requests[0].signal.aborted);
    });

    test("without a price, cost is unknown and a cap says so; without usage, tokens are estimated", async () => {
      const capped = await run(world.role("ok"), { maxCost: 1 });
      expect(capped).toMatchObject({ cost: "unknown", notes: [expect.stringContaining("maxCost cannot be enforced")] });
      const silent = world.role(busywork({ usage: null }));
      expect(await run(silent, { maxTokens: 100 })).toMatchObject({ status: "limit_reached", cost: "unknown" });
      expect(silent.requests).toHaveLength(1);
    });

    test("a child whose calls keep failing is failed, and says why", async () => {
      const child = world.role((r) => call(`no_such_tool_${r.turn}`));
      expect(await run(child)).toMatchObject({
        status: "failed",
        error: expect.stringMatching(/6 times.*no_such_tool/),
      });
    });
  });

  describe("nesting and stopping", () => {
    beforeEach(() => void world.preset("lead", { subagents: true }));
    const delegate = (role, input) => call("start_subagent", { task: role.task, preset: "lead", ...input });

    test("one place in the queue serves a whole tree, which ends at the depth limit and is paid for by its root", async () => {
      settings({ concurrency: 1, maxDepth: 3 });
      const leaf = world.role("leaf-result");
      const middle = world.role(
        delegate(leaf),
        call("wait_subagents"),
        (r) => `middle saw ${r.results[1].value.results[0].text}`,
      );
      // This one does not wait, and is held for the result.
      const top = world.role(delegate(middle), "Too early.", (r) => r.prompts.at(-1).match(/middle saw \S+/)[0]);
      expect(await run(top, { preset: "lead" })).toMatchObject({
        status: "completed",
        text: "middle saw leaf-result",
        tokens: 770,
      });
      expect(toolNames(leaf.requests[0])).not.toContain("start_subagent");
    });

    test("a stop ends the request, the commands and the descendants, and nothing is spent afterwards", async () => {
      const command = endlessCommand();
      const worker = world.role(command.reply);
      const top = world.role(delegate(worker), { ...STALL, text: "Halfway" });
      const sessionId = await start(top, { preset: "lead" });
      await until(() => command.isRunning() && top.requests.length === 2);
      expect(await parent.call("stop_subagent", { sessionId })).toMatchObject({ status: "stopped", text: "Halfway" });
      expect(world.query("SELECT status FROM runs WHERE parent_id = ?", sessionId)).toEqual([{ status: "stopped" }]);
      await until(() => !command.isRunning() && top.requests[1].signal.aborted);
      await sleep(300);
      expect([top.requests.length, worker.requests.length]).toEqual([2, 1]);
    });
  });

  describe("approvals", () => {
    const touch = (file) => call("run_commands", { commands: [`touch ${file}`] });
    const waiting = (id) =>
      until(() => world.query("SELECT 1 FROM runs WHERE id = ? AND status = 'waiting'", id).length);

    test("reads go ahead; a command waits for the user, and no message from the parent approves it", async () => {
      settings({ approvals: "ask" });
      const child = world.role(
        call("read_files", { files: [{ path: "/dev/null" }] }),
        touch("approved"),
        touch("denied"),
        "ok",
      );
      const sessionId = await start(child, { preset: "anvil" });
      await waiting(sessionId);
      await message(sessionId, "approve");
      expect(await parent.call("get_subagent", { sessionId })).toMatchObject({
        status: "waiting",
        text: "run_commands: touch approved",
      });
      expect(exists("approved")).toBe(false);

      expect(await parent.command("/crew approve")).toMatch(/^Approved .*touch approved/);
      await until(() => child.requests.length === 3);
      await waiting(sessionId);
      expect(await world.crew(["deny", sessionId])).toEqual({
        code: 0,
        output: expect.stringMatching(/^Denied .*touch denied/),
      });
      await until(() => child.requests.length === 4);
      expect([exists("approved"), exists("denied")]).toEqual([true, false]);
      expect(child.lastResult().text).toContain("The user denied");
    });
  });
}
