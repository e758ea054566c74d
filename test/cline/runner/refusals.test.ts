import { setImmediate as tick } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { FULL_ACCESS } from "../../../src/catalog/access.ts";
import { PacedFetch } from "../../../src/cline/provider/paced-fetch.ts";
import { SessionHooks } from "../../../src/cline/runner/session-hooks.ts";
import { ThreadedRunner } from "../../../src/cline/runner/threaded-runner.ts";

// A thread whose turn never ends, and which no abort reaches.
const thread = vi.hoisted(() => ({}));
vi.mock("node:worker_threads", () => ({
  Worker: class {
    on() {}
  },
}));
vi.mock("../../../src/cline/runner/thread-protocol.ts", () => ({
  link(_, crew) {
    thread.crew = crew;
    return { load: async () => {}, run: () => new Promise(() => {}), abort: async () => {} };
  },
}));

const { signal } = new AbortController();
const turn = { runId: "r", signal, tools: [], history: [], cwd: "/", access: FULL_ACCESS };
const allow = async () => ({ allowed: true });
const fail = () => {
  throw new Error("disk full");
};

test.each([
  ["a fault in deciding", "r", { beforeTool: fail, beforeAttempt: fail, record() {} }],
  ["an earlier fault in recording", "r", { beforeTool: allow, beforeAttempt: allow, record: fail }],
  ["an unknown run", "other", { beforeTool: allow, beforeAttempt: allow, record() {} }],
])("after %s no call runs and no request goes, though no abort arrives", async (_, runId, supervisor) => {
  void new ThreadedRunner({ resolveSdk: () => "", env: {} }).run(turn, supervisor);
  await tick();
  thread.crew.tell(runId, "record", [[]]);
  const ask = (method) => (argument) => thread.crew.ask(runId, method, [argument]);
  const remote = { beforeTool: ask("beforeTool"), beforeAttempt: ask("beforeAttempt") };
  const { hooks } = new SessionHooks(turn, remote, {}, {});
  expect(await hooks.beforeTool({ toolCall: { toolName: "editor" }, input: {} })).toMatchObject({ skip: true });
  const send = vi.fn();
  await expect(new PacedFetch(remote, signal, send).fetch("unused")).rejects.toThrow(/disk full|has ended/);
  expect(send).not.toHaveBeenCalled();
});

test("a dropped connection that Cline retries by itself is reported, once", async () => {
  const dropped = Object.assign(new TypeError("terminated"), { cause: { code: "UND_ERR_SOCKET" } });
  const send = async () => new Response(new ReadableStream({ pull: (stream) => stream.error(dropped) }));
  const attemptFailed = vi.fn(async () => {});
  const http = new PacedFetch({ beforeAttempt: allow, attemptFailed }, signal, send);
  for (const _ of [1, 2]) await expect((await http.fetch("unused")).text()).rejects.toThrow();
  expect(attemptFailed.mock.calls).toMatchObject([[{ kind: "cut" }]]);
  expect(await http.endedInFault()).toBe(true);
  expect(attemptFailed).toHaveBeenCalledTimes(2);
});
