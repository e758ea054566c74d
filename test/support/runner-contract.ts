import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { FULL_ACCESS } from "../../src/catalog/access.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { ALLOWED, refused } from "../../src/crew/child/runner.ts";
import { randomCode } from "../../src/crew/run-id.ts";
import { loadSettings } from "../../src/settings/load.ts";
import { call, SCRIPTED } from "../../src/testing/index.ts";
import { createWorld, STALL, toolNames } from "./world.ts";

/** What the crew relies on in any `Runner`. The fake stands in for the real one only so far as both pass this. */
export function runnerContract(openRunner) {
  let world, runner, settings;
  beforeAll(async () => {
    world = await createWorld({ install: false });
    const { env, home } = world;
    // A thread finds the home folder through the process, whatever environment it is given.
    vi.stubEnv("HOME", home);
    const { providers, learnedWindows } = resolvePaths(env);
    settings = loadSettings({ globalFile: join(home, "crew.yaml"), projectFiles: [], isTrusted: () => false, env });
    runner = openRunner({
      env,
      scratchDir: home,
      providersFile: providers,
      learnedWindowsFile: learnedWindows,
    });
  });
  afterAll(async () => {
    await runner.dispose();
    await world.close();
  });

  /** Runs one turn. `answers` are the supervisor's, and each is given a function that aborts the turn. */
  async function play(role, answers = {}, fields = {}) {
    const abort = new AbortController();
    const [heard, echoed] = [[], []];
    const usual = {
      beforeRequest: () => ALLOWED,
      beforeAttempt: () => ALLOWED,
      beforeTool: () => ALLOWED,
      beforeResult: () => ALLOWED,
    };
    const hear =
      (method) =>
      (...args) => {
        heard.push({ method, args });
        return (answers[method] ?? usual[method])?.(() => abort.abort());
      };
    const echo = {
      name: "echo",
      description: "Says it again.",
      inputSchema: { type: "object", properties: { text: { type: "string" } } },
      async execute(input, { toolCallId }) {
        echoed.push(toolCallId);
        return input;
      },
    };
    const { stallTimeoutSeconds, remote, context } = settings;
    const turn = {
      ...{ stallTimeoutSeconds, remote, context, backend: "local" },
      runId: `crew_${randomCode(10)}`,
      model: SCRIPTED,
      systemPrompt: "Work.",
      history: [],
      prompt: role.task,
      workspace: world.workspace,
      cwd: world.workspace,
      access: FULL_ACCESS,
      tools: [echo],
      signal: abort.signal,
      ...fields,
    };
    const end = await runner.run(turn, new Proxy({}, { get: (_, method) => hear(method) }));
    const told = (wanted) => heard.flatMap(({ method, args }) => (method === wanted ? [args[0]] : []));
    const steps = heard.map(({ method }) => method).filter((method) => /Request|Tool|Result|Failed/.test(method));
    return { end, told, steps, echoed, heard, history: told("record").flat() };
  }
  const echo = (text) => call("echo", { text });

  test("each request and call is announced before and reported after, and the prompt is recorded first", async () => {
    const usage = { input: 1000, output: 50, cost: 0.25 };
    const role = world.role(
      { text: "Looking.", usage, calls: [{ tool: "echo", input: { text: "a" }, id: "c1" }] },
      "Done.",
    );
    const { end, steps, told, heard, echoed } = await play(role);
    expect(end).toEqual({ kind: "replied", text: "Done." });
    expect(heard[0]).toMatchObject({ method: "record" });
    expect(JSON.stringify(heard[0].args)).toContain(role.task);
    expect(steps).toEqual([
      "beforeRequest",
      "afterRequest",
      "beforeTool",
      "afterTool",
      "beforeResult",
      "beforeRequest",
      "afterRequest",
    ]);
    expect(told("beforeRequest")[0].tokens).toBeGreaterThan(told("beforeRequest")[0].inputTokens);
    expect(told("afterRequest")).toMatchObject([
      { text: "Looking.", calls: [{ name: "echo", input: { text: "a" } }], usage: { tokens: 1050, cost: 0.25 } },
      { text: "Done.", calls: [], usage: { tokens: 110, unpriced: true }, hasFailed: false, isCut: false },
    ]);
    expect(told("streamed").join("")).toBe("Looking.Done.");
    expect([echoed, role.lastResult().value]).toEqual([["c1"], { text: "a" }]);
  });

  test("what was recorded is the next turn's history, and a reminder is sent but not recorded", async () => {
    const role = world.role(echo("a"), "First.", "Second.");
    const { history } = await play(role, { beforeRequest: () => ({ ...ALLOWED, reminder: "Hurry." }) });
    expect(role.requests[0].prompts.at(-1)).toContain("Hurry.");
    const next = await play(role, {}, { history, prompt: "More." });
    expect(role.requests[2].messages.map(({ role }) => role).join()).toBe("system,user,assistant,tool,assistant,user");
    expect(role.requests[2].prompts.join()).not.toContain("Hurry.");
    expect(next.history.map(({ role }) => role)).toEqual(["user", "assistant"]);
  });

  test("a refused call does not run, and the model is told why", async () => {
    const role = world.role(echo("a"), "Done.");
    const { end, echoed } = await play(role, { beforeTool: () => refused("Not today.") });
    expect([end.kind, echoed]).toEqual(["replied", []]);
    expect(role.lastResult().text).toContain("Not today.");
  });

  test("access decides the engine's tools but not the turn's, and an edit is reported", async () => {
    const path = join(world.workspace, "made.txt");
    const [reader, writer] = [0, 1].map(() => world.role(call("editor", { path, new_text: "x" }), "Done."));
    const read = await play(reader, {}, { access: { ...FULL_ACCESS, tools: ["read_files"] } });
    expect(toolNames(reader.requests[0]).sort()).toEqual(["echo", "read_files"]);
    expect([read.told("filesChanged"), world.git("status", "--short")]).toEqual([[], ""]);
    expect((await play(writer)).told("filesChanged")).toEqual([[path]]);
    expect(world.read("made.txt")).toBe("x");
  });

  test("the same output has the same digest, and another has another", async () => {
    const { heard } = await play(world.role(echo("a"), echo("a"), echo("b"), "Done."));
    const [a, again, b] = heard.filter(({ method }) => method === "afterTool").map(({ args }) => args[1]);
    expect([a === again, a === b]).toEqual([true, false]);
  });

  test.each([
    ["beforeRequest", 0],
    ["streamed", 1],
    ["beforeTool", 1],
  ])("after an abort in %s no further step is taken", async (method, requests) => {
    const role = world.role(method === "streamed" ? { ...STALL, text: "So far" } : echo("a"));
    const { end, echoed } = await play(role, { [method]: (abort) => abort() ?? ALLOWED });
    expect([end, echoed, role.requests.length]).toEqual([{ kind: "aborted" }, [], requests]);
  });

  test.each(["beforeRequest", "beforeTool"])("a fault in %s rejects the turn, and nothing runs", async (method) => {
    const path = join(world.workspace, "unsupervised.txt");
    const role = world.role(call("editor", { path, new_text: "x" }), "Done.");
    const fail = () => Promise.reject(new Error("The ledger is full."));
    await expect(play(role, { [method]: fail })).rejects.toThrow("The ledger is full.");
    expect(role.requests).toHaveLength(method === "beforeTool" ? 1 : 0);
    expect(world.git("status", "--short")).not.toContain("unsupervised");
  });

  test("an outage is reported and tried again, a cut reply ends in a retry, and a wrong key fails", async () => {
    const outage = await play(world.role({ status: 503, retryAfterSeconds: 7 }, "Back."));
    expect(outage.end).toEqual({ kind: "replied", text: "Back." });
    expect(outage.steps).toEqual(["beforeRequest", "attemptFailed", "afterRequest"]);
    expect(outage.told("attemptFailed")).toMatchObject([{ kind: "outage", retryAfterMs: 7000 }]);

    const cut = await play(world.role({ text: "Half", fault: "end" }));
    expect([cut.end, cut.told("attemptFailed")]).toMatchObject([{ kind: "retry" }, [{ kind: "cut" }]]);
    expect(cut.told("afterRequest")).toMatchObject([{ text: "", hasFailed: true }]);
    expect(JSON.stringify(cut.history)).not.toContain("Half");

    const { end, told } = await play(world.role({ status: 401, text: "bad key" }));
    expect(end).toEqual({ kind: "failed", cause: expect.stringMatching(/^HTTP 401.*bad key/), modelFault: true });
    expect(told("attemptFailed")).toEqual([]);
  });
}
