// The entry of the thread in which the SDK and all sessions live.
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { ALLOWED, type Supervisor, type TurnEnd } from "../../crew/child/runner.ts";
import { modelsInCatalog } from "./sdk-catalog.ts";
import { SessionPool } from "./session-pool.ts";
import { type CrewSide, link, type ThreadOptions, type ThreadSide } from "./thread-protocol.ts";

const options = workerData as ThreadOptions;
const aborts = new Map<string, AbortController>();
let pool: SessionPool;

// The SDK finds the user's providers through `homedir`, which in a thread ignores the thread's own environment.
const home = process.env[process.platform === "win32" ? "USERPROFILE" : "HOME"] || os.homedir();
os.homedir = () => home;
syncBuiltinESMExports();

// The terminal belongs to Cline's TUI.
for (const method of ["log", "info", "debug", "warn", "error"] as const) console[method] = () => {};
// The SDK lets the promises of a cut-off stream reject unobserved, which must not end the other sessions.
process.on("unhandledRejection", () => {});

const crew = link<CrewSide, ThreadSide>(parentPort as MessagePort, {
  async load() {
    pool = new SessionPool(await import(options.sdkUrl), options);
  },
  warmUp: () => pool.warmUp(),
  async run(turn): Promise<TurnEnd> {
    const { runId } = turn;
    const abort = new AbortController();
    aborts.set(runId, abort);
    const tools = turn.tools.map((tool) => ({
      ...tool,
      execute: (input: unknown, call: { toolCallId?: string }): Promise<unknown> =>
        crew.runTool(runId, tool.name, input, call.toolCallId),
    }));
    try {
      return await pool.run({ ...turn, tools, signal: abort.signal }, supervisorOf(runId));
    } finally {
      aborts.delete(runId);
    }
  },
  abort: (runId) => aborts.get(runId)?.abort(),
  modelsInCatalog: async (providerId) => modelsInCatalog(await import(options.sdkUrl), providerId),
});

function supervisorOf(runId: string): Supervisor {
  const tell =
    (method: keyof Supervisor) =>
    (...args: unknown[]) =>
      void crew.tell(runId, method, args);
  let isAdmitted = false;
  return {
    async beforeRequest(estimate) {
      const decision = await crew.ask(runId, "beforeRequest", [estimate]);
      isAdmitted = decision.allowed;
      return decision;
    },
    // The answer to `beforeRequest` covers the first attempt.
    async beforeAttempt() {
      const decision = isAdmitted ? ALLOWED : await crew.ask(runId, "beforeAttempt", []);
      isAdmitted = false;
      return decision;
    },
    async attemptFailed(fault) {
      isAdmitted = false;
      await crew.ask(runId, "attemptFailed", [fault]);
    },
    beforeTool: (call) => crew.ask(runId, "beforeTool", [call]),
    beforeResult: (call, result) => crew.ask(runId, "beforeResult", [call, result]),
    record: tell("record"),
    queued: tell("queued"),
    streamed: tell("streamed"),
    afterRequest: tell("afterRequest"),
    afterTool: tell("afterTool"),
    filesChanged: tell("filesChanged"),
  };
}
