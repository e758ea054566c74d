import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { READ_ONLY_REFUSAL } from "../support/sandbox.ts";
import { createWorld, STALL, toolNames, until } from "../support/world.ts";

let world, host, parent;
beforeAll(async () => {
  world = await createWorld();
  host = await startHost(world);
  parent = await host.session();
});
afterAll(() => world.close());

describe("starting", () => {
  test("the id comes back before the SDK has loaded, with the model's name", async () => {
    const child = world.role("Found it.");
    const started = await parent.call("start_subagent", { task: child.task, notifyParent: false });
    expect(child.requests).toEqual([]);
    expect(started).toMatchObject({ preset: "phantom", model: "openai-compatible/scripted" });
    const result = await parent.wait(started.sessionId);
    expect(Object.keys(result).slice(0, 3)).toEqual(["status", "text", "sessionId"]);
    expect(result).toMatchObject({
      status: "completed",
      text: "Found it.",
      tokens: 110,
      cost: "unknown",
      filesChanged: [],
    });
  });

  test("the parent has the thirteen tools, in under 6,500 bytes, and the rule", () => {
    const [request] = parent.requests();
    const ours = request.tools.filter(({ name }) => /subagent|handoff|_skill|presets|workflow|recall/.test(name));
    expect(ours).toHaveLength(13);
    expect(JSON.stringify(ours).length).toBeLessThan(6500);
    expect(JSON.stringify(ours.find(({ name }) => name === "recall_output")).length).toBeLessThan(400);
    expect(request.system).toContain("Delegate with start_subagent");
  });

  test("a child knows its folder and role, works there, and cannot delegate", async () => {
    world.write("pkg/note.txt", "inside pkg");
    const child = world.role(call("run_commands", { commands: ["cat note.txt"] }), "ok");
    await parent.run({ task: child.task, preset: "anvil", workingDirectory: "pkg", instructions: "Be terse." });
    const [first] = child.requests;
    expect(first.system).toContain(`Working directory: ${join(world.workspace, "pkg")}`);
    expect(first.system).toMatch(/You are anvil.*Be terse\./s);
    expect(toolNames(first)).toEqual(
      expect.arrayContaining(["save_handoff", "read_handoff", "list_skills", "get_skill"]),
    );
    expect(toolNames(first).filter((name) => /subagent|spawn|team/.test(name))).toEqual([]);
    expect(child.lastResult().text).toContain("inside pkg");
  });

  test("children stay out of Cline's history", async () => {
    expect((await host.rpc("list")).map(({ sessionId }) => sessionId)).toEqual([parent.sessionId]);
  });
});

describe("access", () => {
  const write = (path) => [
    { tool: "editor", input: { path: join(world.workspace, path), new_text: "x" } },
    { tool: "apply_patch", input: { input: `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch` } },
    { tool: "run_commands", input: { commands: [`touch ${path}`] } },
  ];

  test.each(["phantom", "oracle"])(
    "%s cannot change files, even by calling tools it was not offered",
    async (preset) => {
      const child = world.role({ calls: write("forbidden") }, "ok");
      await parent.run({ task: child.task, preset });
      expect(toolNames(child.requests[0])).toContain("read_files");
      expect(toolNames(child.requests[0]).filter((name) => /editor|patch/.test(name))).toEqual([]);
      expect(child.lastResult().text).toContain(READ_ONLY_REFUSAL);
      expect(existsSync(join(world.workspace, "forbidden"))).toBe(false);
    },
  );

  test.each(["scripted", "gpt-x"])(
    "on %s, inquisitor has a shell but no edit tool, and `editor` grants the model's own",
    async (modelId) => {
      world.preset("scribe", { tools: ["editor"] });
      const [reviewer, scribe] = [world.role("ok"), world.role("ok")];
      await parent.run({ task: reviewer.task, preset: "inquisitor", modelId });
      await parent.run({ task: scribe.task, preset: "scribe", modelId });
      const risky = (role) => toolNames(role.requests[0]).filter((name) => /editor|patch|commands/.test(name));
      expect(risky(reviewer)).toEqual(["run_commands"]);
      expect(risky(scribe)).toEqual([modelId === "gpt-x" ? "apply_patch" : "editor"]);
    },
  );

  test("a parent in plan mode gets read-only children, also when it continues a builder", async () => {
    const builder = world.role("ready", { calls: write("planned") }, "ok");
    const { sessionId } = await parent.run({ task: builder.task, preset: "anvil" });
    const planner = await host.session({ config: { mode: "plan" } });
    const fresh = world.role({ calls: write("planned") }, "ok");
    const started = await planner.call("start_subagent", { task: fresh.task, preset: "anvil" });
    expect(started.notes.join()).toContain("plan mode");
    await planner.wait(started.sessionId);
    await planner.call("message_subagent", { sessionId, prompt: "Now write it." });
    await planner.wait(sessionId);
    expect([fresh.requests.length, builder.requests.length]).toEqual([2, 3]);
    for (const role of [fresh, builder]) expect(role.lastResult().text).toContain(READ_ONLY_REFUSAL);
    expect(existsSync(join(world.workspace, "planned"))).toBe(false);
  });

  test("a child has one set of tools for skills, which finds those in Cline's folders and obeys an allowlist", async () => {
    world.write(".clinerules/skills/secret/SKILL.md", "---\nname: secret\ndescription: d\n---\nSECRET BODY");
    world.preset("narrow", { tools: ["read_files", "skills"], skills: ["code-review"] });
    const calls = [
      { tool: "get_skill", input: { name: "secret" } },
      { tool: "list_skills", input: {} },
      { tool: "get_skill", input: { name: "code-review" } },
    ];
    const [narrow, open] = [world.role({ calls }, "ok"), world.role({ calls }, "ok")];
    await parent.run({ task: narrow.task, preset: "narrow" });
    await parent.run({ task: open.task });
    const [secret, listed, allowed] = narrow.requests[1].results;
    expect(secret.text).toMatch(/not found/);
    expect(listed.value.skills.map(({ name }) => name)).toEqual(["code-review"]);
    expect(allowed.text).toContain("# Code review");
    expect(open.requests[1].results[0].text).toContain("SECRET BODY");
    for (const { requests } of [narrow, open]) expect(toolNames(requests[0])).not.toContain("skills");
  });

  test("empty lists mean none", async () => {
    world.preset("bare", { tools: [], skills: [] });
    world.preset("unskilled", { skills: [] });
    const [bare, unskilled] = [world.role("ok"), world.role("ok")];
    await parent.run({ task: bare.task, preset: "bare" });
    await parent.run({ task: unskilled.task, preset: "unskilled" });
    expect(toolNames(bare.requests[0]).sort()).toEqual([
      "ask_parent",
      "get_skill",
      "give_up",
      "list_skills",
      "read_handoff",
      "recall_output",
      "save_handoff",
    ]);
    expect(toolNames(unskilled.requests[0])).not.toContain("skills");
  });
});

describe("messages", () => {
  test("a message steers a running child, cutting off its request", async () => {
    const child = world.role(call("list_skills"), STALL, "Changed course.");
    const sessionId = await parent.start({ task: child.task });
    await until(() => child.requests.length === 2);
    await parent.call("message_subagent", { sessionId, prompt: "Look at the tests instead." });
    expect(await parent.wait(sessionId)).toMatchObject({ status: "completed", text: "Changed course." });
    expect(child.requests[1].signal.aborted).toBe(true);
    expect(child.requests[2].prompts).toEqual([
      expect.stringContaining(child.task),
      expect.stringContaining("the tests instead"),
    ]);
    expect(child.requests[2].results).toHaveLength(1);
  });

  test("a message continues a finished child with its history", async () => {
    const child = world.role(call("list_skills"), "First answer.", "Second answer.");
    const { sessionId } = await parent.run({ task: child.task });
    await parent.call("message_subagent", { sessionId, prompt: "And then?" });
    expect(await parent.wait(sessionId)).toMatchObject({
      status: "completed",
      text: "Second answer.",
      sessionId,
      tokens: 330,
    });
    expect(child.requests[2].messages.map(({ role }) => role)).toEqual([
      "system",
      "user",
      "assistant",
      "tool",
      "assistant",
      "user",
    ]);
    expect(child.requests[2].messages.slice(0, 4)).toEqual(child.requests[1].messages);
  });
});

describe("bad input", () => {
  test("every mistake comes back as an error that says how to mend it, and the plugin stays on", async () => {
    world.write(".cline/agents/broken.md", "---\nname: broken\nmaxIterations: many\n---\nBody");
    await parent.call("save_handoff", { path: "auth/recon.md", content: "x" });
    const cases = [
      ["start_subagent", {}, /task: required/],
      ["start_subagent", { task: "x", preset: "orcale" }, /Did you mean "oracle"/],
      ["start_subagent", { task: "x", preset: "broken" }, /broken\.md:3: maxIterations/],
      ["start_subagent", { task: "x", maxIterations: -1 }, /maxIterations/],
      ["start_subagent", { task: "x", model: "m" }, /unknown key "model". Did you mean "modelId"/],
      ["start_subagent", { task: "x", workingDirectory: "nowhere" }, /nowhere is not a folder/],
      ["start_subagent", { task: "x", providerId: "anthropic" }, /not set up.*openai-compatible/],
      ["start_subagent", { task: "x", outputSchema: { type: "thing" } }, /not a valid JSON Schema/],
      ["message_subagent", { sessionId: "nope", prompt: "x" }, /No subagent here/],
      ["get_subagent", { sessionId: "' OR 1=1 --" }, /No subagent here/],
      ["wait_subagents", { until: "some" }, /until/],
      ["stop_subagent", { sessionId: 7 }, /sessionId/],
      ["get_skill", { name: "debuging" }, /Did you mean "debugging"/],
      ["save_handoff", { path: "../x", content: "" }, /not a handoff path/],
      ["read_handoff", { path: "auth/recon.txt" }, /Did you mean "auth\/recon.md"/],
    ];
    const results = await parent.calls(cases.map(([tool, input]) => ({ tool, input })));
    for (const [index, [, , message]] of cases.entries()) expect(results[index].error).toMatch(message);
    expect((await parent.call("list_agent_presets")).skipped).toEqual([expect.stringMatching(/broken\.md:3/)]);
    expect(
      await parent.run({ task: world.role("ok").task, label: null, modelId: "", maxTokens: "5000" }),
    ).toMatchObject({ status: "completed" });
  });
});

describe("a final reply that is not whole", () => {
  test("after one that is cut at the output limit, the child is told that its parent gets only the next", async () => {
    const child = world.role({ text: "First, the", finishReason: "length" }, "All of it.");
    const result = await parent.run({ task: child.task });
    expect(child.requests.at(-1).prompts.join()).toContain("Only your last reply is passed on");
    expect(result).toMatchObject({ status: "completed", text: "All of it." });
    expect(result.notes.join()).toContain("output limit");
  });
});
