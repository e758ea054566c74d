import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../../src/testing/index.ts";
import { startHost } from "../../support/host.ts";
import { createWorld, STALL, until } from "../../support/world.ts";

const PROVIDERS = [
  { providerId: "openai-compatible", modelId: "scripted", format: "chat" },
  { providerId: "anthropic", modelId: "claude-sonnet-4-5", format: "anthropic" },
  { providerId: "openai-native", modelId: "gpt-5.4", format: "responses" },
  { providerId: "openai-codex", modelId: "gpt-5.4", format: "responses" },
  { providerId: "gemini", modelId: "gemini-3.1-pro-preview", format: "gemini" },
  { providerId: "cline", modelId: "anthropic/claude-sonnet-4.5", format: "chat" },
  { providerId: "lmstudio", modelId: "scripted", format: "chat" },
  { providerId: "ollama", modelId: "scripted", format: "ollama" },
];

let world;
beforeAll(async () => {
  world = await createWorld({ strict: true, promptCache: true });
  world.useProviders(Object.fromEntries(PROVIDERS.map(({ providerId, modelId }) => [providerId, modelId])));
});
afterAll(() => world.close());

test("on every format a child calls a tool, takes a follow-up, and resumes after its host was killed", async () => {
  const first = await startHost(world);
  const parent = await first.session();
  const children = [];
  for (const { format, ...model } of PROVIDERS) {
    const echo = (word) => ({ thinking: "Hm.", ...call("run_commands", { commands: [`echo ${word}`] }) });
    const role = world.role(echo("one"), "First.", echo("two"), STALL, "Resumed.");
    const sessionId = await parent.start({ task: role.task, preset: "anvil", notifyParent: false, ...model });
    expect(await parent.wait(sessionId), model.providerId).toMatchObject({ status: "completed", text: "First." });
    await parent.call("message_subagent", { sessionId, prompt: "Once more." });
    await until(() => role.requests.length === 4);
    children.push({ sessionId, role, format });
  }
  await first.kill();

  const heir = await (await startHost(world)).session();
  for (const { sessionId, role, format } of children) {
    await heir.call("message_subagent", { sessionId, prompt: "Carry on." });
    expect(await heir.wait(sessionId), format).toMatchObject({ status: "completed", text: "Resumed." });
    const last = role.requests.at(-1);
    expect(last).toMatchObject({
      format,
      turn: 3,
      results: ["one", "two"].map((word) => ({ tool: "run_commands", text: expect.stringContaining(word) })),
    });
    expect(last.prompts.join()).toMatch(/Once more.*Carry on/s);
    expect(last.tokens.cacheRead > 0, format).toBe(format !== "ollama");
  }
  expect(world.model.requests.flatMap(({ refusal }) => refusal ?? [])).toEqual([]);
});
