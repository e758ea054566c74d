import { expect, onTestFinished, test } from "vitest";
import { call } from "../../../src/testing/index.ts";
import { createWorld } from "../../support/world.ts";

async function open(options) {
  const world = await createWorld(options);
  onTestFinished(() => world.close());
  return world;
}

const effortsOf = ({ requests }) => requests.map(({ body }) => body.reasoning_effort);

test("children take `cline --thinking`, unless a call or preset sets effort, and keep theirs", async () => {
  const world = await open();
  world.preset("lead", { description: "Leads.", subagents: true, model_reasoning_effort: "low" });
  const [heir, grandchild, step] = [world.role("Done."), world.role("Done."), world.role("Done.")];
  const lead = world.role(call("start_subagent", { task: grandchild.task }), "Done.");
  const own = world.role({ status: 400 }, "Done.");
  world.workflow("flow", { steps: { step: { task: step.task } } });
  const launches = [
    { task: heir.task },
    { task: lead.task, preset: "lead" },
    { task: own.task, preset: "lead", effort: "Medium", fallbackModels: ["spare"] },
  ].map((input) => ({ tool: "start_subagent", input }));
  const parent = world.role(
    { calls: [...launches, { tool: "run_workflow", input: { name: "flow" } }] },
    call("wait_subagents"),
    ({ results }) => call("message_subagent", { sessionId: results[2].value.sessionId, prompt: "More." }),
    call("wait_subagents", { timeoutSeconds: 60 }),
    call("submit_and_exit", { summary: "All of it was done.", verified: true }),
  );
  const { code, output } = await world.cline(["--thinking", "high", parent.task]);
  expect(code, output).toBe(0);
  expect([heir, step, grandchild, own].map(effortsOf)).toEqual([["high"], ["high"], ["low"], Array(3).fill("medium")]);
  expect(JSON.stringify(parent.requests.at(-1).body)).not.toContain("_parentEffort");
});

test("`crew run --effort` reaches each provider's wire", async () => {
  const world = await open({ install: false, provider: "openai-compatible" });
  const wires = {
    "openai-compatible": ["scripted", (body) => body.reasoning_effort],
    anthropic: ["claude-opus-4-6", (body) => body.output_config?.effort],
    "openai-native": ["gpt-5.4", (body) => body.reasoning?.effort],
    gemini: ["gemini-3.1-pro-preview", (body) => body.generationConfig?.thinkingConfig?.thinkingLevel],
    cline: [undefined, (body) => body.reasoning_effort],
    ollama: ["scripted", (body) => body.think],
  };
  world.useProviders(Object.fromEntries(Object.entries(wires).map(([id, [model]]) => [id, model])));
  const roles = Object.keys(wires).map((providerId) => ({ providerId, ...world.role("Done.") }));
  const steps = Object.fromEntries(roles.map(({ providerId, task }) => [providerId, { providerId, task }]));
  const plain = world.role("Done.");
  world.workflow("all", {
    steps: {
      ...steps,
      plain: { task: plain.task, providerId: "openai-native", modelId: "gpt-4.1" },
    },
  });

  const { code, output } = await world.crew(["run", "--workflow", "all", "--effort", "low"]);
  expect(code, output).toBe(0);
  const sent = roles.map(({ providerId, requests }) => wires[providerId][1](requests[0].body));
  // Ollama has only a switch.
  expect(sent).toEqual(["low", "low", "low", "low", "low", true]);
  // A model that cannot reason would refuse the field.
  expect(plain.requests[0].body.reasoning).toBeUndefined();
});
