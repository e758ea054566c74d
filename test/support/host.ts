import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { SCRIPTED } from "../../src/testing/index.ts";

export const PUPPET = "You are the puppet parent.";
/** Shared by all hosts, each of which would otherwise spend seconds compiling the SDK. */
export const COMPILE_CACHE = fileURLToPath(new URL("../../node_modules/.cache/v8", import.meta.url));

/** Starts the SDK host, or a fake world's own. Its sessions are puppets: they make exactly the tool calls that a test asks for. */
export async function startHost(world, env = {}) {
  const child = fork(world.fakeHost?.script ?? new URL("sdk-host.js", import.meta.url), {
    cwd: world.workspace,
    env: { ...world.env, NODE_COMPILE_CACHE: COMPILE_CACHE, ...world.fakeHost?.env, ...env },
    // Not the test runner's, whose `development` condition makes Cline look for another hub.
    execArgv: [],
    stdio: ["ignore", "ignore", process.env.DEBUG ? "inherit" : "ignore", "ipc"],
  });
  const exited = once(child, "exit");
  const pending = new Map();
  let lastId = 0;
  child.on("message", ({ id, value, error }) =>
    error ? pending.get(id).reject(new Error(error)) : pending.get(id).resolve(value),
  );
  const answerTo = (id) => new Promise((resolve, reject) => pending.set(id, { resolve, reject }));
  const rpc = (method, ...args) => {
    child.send({ id: ++lastId, method, args });
    return answerTo(lastId);
  };
  await Promise.race([
    answerTo(0),
    exited.then(() => Promise.reject(new Error("The host exited. DEBUG=1 shows why."))),
  ]);

  async function session({ sessionId = `s${randomUUID()}`, resume = false, config = {}, ...input } = {}) {
    await rpc("start", {
      interactive: true,
      initialMessages: resume ? await rpc("readMessages", sessionId) : undefined,
      config: {
        ...SCRIPTED,
        sessionId,
        cwd: world.workspace,
        systemPrompt: `${PUPPET} ${sessionId}`,
        enableTools: true,
        enableSpawnAgent: false,
        enableAgentTeams: false,
        ...config,
      },
      ...input,
    });
    const requests = () => world.model.requests.filter(({ system }) => system.startsWith(`${PUPPET} ${sessionId}`));
    const say = (prompt) => rpc("send", { sessionId, prompt, delivery: "queue" });
    /** Makes the calls in one reply, and resolves to their results. */
    const calls = async (list) => {
      const { cue, results } = world.cue(list);
      await say(cue);
      return results;
    };
    const call = async (tool, input = {}) => (await calls([{ tool, input }]))[0];
    const start = async (input) => {
      const started = await call("start_subagent", input);
      if (started.error) throw new Error(started.error);
      return started.sessionId;
    };
    const wait = async (id) => (await call("wait_subagents", { sessionIds: [id] })).results[0];
    return {
      sessionId,
      requests,
      say,
      calls,
      call,
      start,
      wait,
      /** Starts a child and resolves to its result. */
      run: async (input) => wait(await start(input)),
      /** The messages that the crew has put into this conversation. */
      steers: () => (requests().at(-1)?.prompts ?? []).filter((text) => text.includes("[crew]")),
      command: async (prompt) => (await rpc("command", { sessionId, workspacePath: world.workspace, prompt })).reply,
      abort: () => rpc("abort", sessionId),
      end: () => rpc("stop", sessionId),
    };
  }

  async function kill() {
    child.kill("SIGKILL");
    await exited;
  }
  world.onClose(kill);
  return { session, rpc, kill, pid: child.pid };
}
