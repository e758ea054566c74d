import { once } from "node:events";
import { connect, createServer } from "node:net";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { call, providerSettings, SCRIPTED } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { createWorld, until } from "../support/world.ts";

const PROVIDERS = ["openai-compatible", "anthropic", "openai-native", "gemini", "ollama"];

let world, host, parent;
const setProviders = (more) =>
  world.setProviders({
    ...Object.fromEntries(PROVIDERS.map((id) => [id, providerSettings(world.model.origin, id)])),
    ...more,
  });
beforeAll(async () => {
  world = await createWorld();
  host = await startHost(world);
  parent = await host.session();
});
beforeEach(() => {
  world.settings({});
  setProviders();
});
afterAll(() => world.close());

const run = (role, input) => parent.run({ task: role.task, notifyParent: false, ...input });

/** Stands between a child and the scripted model, so that the address can go dead. */
async function relay() {
  const sockets = new Set();
  const server = createServer((socket) => {
    const upstream = connect(Number(new URL(world.model.origin).port), "127.0.0.1");
    for (const end of [socket, upstream]) sockets.add(end.on("error", () => {}));
    socket.pipe(upstream).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(close);
  setProviders({ lmstudio: providerSettings(`http://127.0.0.1:${port}`, "lmstudio") });
  return { close, open: () => server.listen(port, "127.0.0.1") };
}

test("what passes is waited out on each provider's format, and takes no iteration", async () => {
  const soon = (status) => ({ status, retryAfterSeconds: 0 });
  const quota = "You exceeded your current quota, please check your plan and billing details.";
  const cases = [
    ["gemini", { status: 429, text: quota, retryAfterSeconds: 3 }],
    ["openai-compatible", soon(500), soon(502), soon(503)],
    ["anthropic", soon(529), soon(429)],
    ...PROVIDERS.map((providerId) => [providerId, { text: "Half", fault: "error" }]),
  ].map(([providerId, ...faults]) => ({ providerId, faults, role: world.role(...faults, "Whole.") }));
  const started = await parent.calls(
    cases.map(({ providerId, role }) => ({
      tool: "start_subagent",
      input: { task: role.task, providerId, maxIterations: 1, notifyParent: false },
    })),
  );
  const { results } = await parent.call("wait_subagents", { sessionIds: started.map(({ sessionId }) => sessionId) });
  expect(results).toMatchObject(cases.map(() => ({ status: "completed", text: "Whole." })));
  expect(cases.map(({ role }) => role.requests.length)).toEqual(cases.map(({ faults }) => faults.length + 1));
  const [refused, served] = cases[0].role.requests;
  expect(served.receivedAt - refused.receivedAt).toBeGreaterThan(2950);
});

test("a server that goes away is waited for, and an address that never answered fails at once", async () => {
  const server = await relay();
  const child = world.role(call("list_skills"), () => server.close() ?? "Lost.", "Back.");
  const result = run(child, { providerId: "lmstudio" });
  await until(() => world.query("SELECT 1 FROM runs WHERE instr(progress, 'ECONNREFUSED')").length > 0);
  server.open();
  expect(await result).toMatchObject({ status: "completed", text: "Back." });

  server.close();
  const stranger = await host.session();
  const failed = await stranger.run({ task: child.task, providerId: "lmstudio", notifyParent: false });
  expect(failed).toMatchObject({ status: "failed", error: expect.stringContaining("ECONNREFUSED") });
  expect(world.query("SELECT 1 FROM events WHERE run_id = ? AND type = 'paused'", failed.sessionId)).toEqual([]);
});

test("a fallback takes over from a sign-in that has expired", async () => {
  const cline = providerSettings(world.model.origin, "cline");
  setProviders({ cline: { ...cline, auth: { ...cline.auth, expiresAt: Date.now() - 3_600_000 } } });
  const child = world.role(({ model }) => (model === SCRIPTED.modelId ? "Rescued." : "Not expired."));
  const result = await run(child, { providerId: "cline", fallbackModels: [SCRIPTED] });
  expect(result).toMatchObject({ status: "completed", text: "Rescued." });
});

test("Cline's own binary, whose fetch words errors differently, tells an outage from a wrong address", async () => {
  (await relay()).close();
  const [lost, patient] = [world.role("Never asked."), world.role({ status: 503 }, "Back.")];
  const starts = [{ task: lost.task, providerId: "lmstudio" }, { task: patient.task }];
  const lead = world.role(
    { calls: starts.map((input, index) => ({ tool: "start_subagent", input: { ...input, label: `c${index}` } })) },
    call("wait_subagents", { sessionIds: ["c0", "c1"] }),
    call("submit_and_exit", { summary: "All finished here.", verified: true }),
  );
  await world.cline([lead.task]);
  expect(lead.lastResult().value.results).toMatchObject([
    { status: "failed", error: expect.stringContaining("The connection to the provider failed") },
    { status: "completed", text: "Back." },
  ]);
});

test("waiting out an outage does not spend timeoutSeconds", async () => {
  const child = world.role({ status: 503, retryAfterSeconds: 4 }, "Back.");
  const result = await run(child, { providerId: "openai-native", timeoutSeconds: 3 });
  expect(result).toMatchObject({ status: "completed", text: "Back." });
});
