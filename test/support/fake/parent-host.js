// Stands in for sdk-host.js: it loads the plugin's `crew` entry, and plays its parents in a plain loop.
import { createCrewPlugin } from "../../../src/plugin/crew-entry.ts";
import { ask, message, resultOf, said } from "./chat.ts";

const sessions = new Map();

function openSession({ sessionId, cwd, systemPrompt, providerId, modelId, mode = "act" }) {
  const [tools, builders, commands, prompts, history] = [[], [], [], [], []];
  const modelInfo = { provider: providerId, id: modelId };
  let isBusy = false;

  async function converse() {
    isBusy = true;
    for (let hasResults = false; hasResults || prompts.length > 0; ) {
      for (const text of prompts.splice(0)) history.push(said(`<user_input mode="${mode}">${text}</user_input>`));
      let messages = [...history];
      for (const { build } of builders) messages = await build(messages);
      const request = { model: modelId, system: systemPrompt, messages, tools };
      const { content, calls } = await ask(process.env.CLINE_API_BASE_URL, request);
      history.push({ ...message("assistant", content), modelInfo });
      const snapshot = { messages: [...history] };
      for (const call of calls) {
        const { execute } = tools.find(({ name }) => name === call.name);
        history.push(resultOf(call, await execute(call.input, { sessionId, cwd, snapshot, toolCallId: call.id })));
      }
      hasResults = calls.length > 0;
    }
    isBusy = false;
  }

  function say(prompt) {
    prompts.push(prompt);
    if (!isBusy) void converse();
  }

  createCrewPlugin({ resolveSdk: () => "" }).setup(
    {
      registerTool: (tool) => tools.push(tool),
      registerMessageBuilder: (builder) => builders.push(builder),
      registerCommand: (command) => commands.push(command),
      registerRule() {},
    },
    { session: { sessionId }, cwd, emitEvent: (_name, { prompt }) => say(prompt) },
  );
  return { say, commands, status: () => (isBusy ? "running" : "idle") };
}

const methods = {
  start: ({ config }) => void sessions.set(config.sessionId, openSession(config)),
  send: ({ sessionId, prompt }) => sessions.get(sessionId).say(prompt),
  get: (sessionId) => ({ status: sessions.get(sessionId).status() }),
  async command({ sessionId, prompt }) {
    const [, wanted, input] = /^\/(\S+)\s*(.*)/s.exec(prompt);
    const { handler } = sessions.get(sessionId).commands.find(({ name }) => name === wanted);
    return { reply: await handler(input) };
  },
};

process.on("message", async ({ id, method, args }) => {
  try {
    if (!methods[method]) throw new Error(`The fake host has no "${method}". Use the real one.`);
    process.send({ id, value: await methods[method](...args) });
  } catch (error) {
    process.send({ id, error: String(error) });
  }
});
process.on("disconnect", () => process.exit());
process.send({ id: 0 });
