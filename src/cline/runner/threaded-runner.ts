import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import type { Worker } from "node:worker_threads";
import {
  type Decision,
  type Runner,
  refused,
  type Supervisor,
  TURN_ENDED,
  type Turn,
  type TurnEnd,
} from "../../crew/child/runner.ts";
import { CHILD_MARK, type Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { startSessionsThread } from "./start-thread.ts";
import { type CrewSide, link, type ThreadOptions, type ThreadSide } from "./thread-protocol.ts";

export interface ThreadedOptions extends Omit<ThreadOptions, "sdkUrl"> {
  /** Not called until a child needs the SDK, or is expected to. */
  resolveSdk(): string;
  env: Environment;
}

interface OpenTurn {
  turn: Turn;
  supervisor: Supervisor;
  /** What the thread asks is done in the async context of its turn, not in that of whoever started the thread. */
  inContext<T>(work: () => T): T;
  fault?: unknown;
}

interface Thread {
  worker: Worker;
  rpc: ReturnType<typeof link<ThreadSide, CrewSide>>;
  loaded: Promise<void>;
}

/**
 * Runs the sessions in a thread of their own. Importing the SDK blocks a thread for seconds, and so do many sessions at
 * once; here that never keeps a tool waiting. A thread that fails to load or crashes is replaced at the next turn.
 */
export class ThreadedRunner implements Runner {
  readonly #options: ThreadedOptions;
  readonly #turns = new Map<string, OpenTurn>();
  #thread?: Thread;

  constructor(options: ThreadedOptions) {
    this.#options = options;
  }

  /** Loads the SDK for a child that is likely to come. A failure is left for that child to meet. */
  warmUp(): void {
    if (this.#thread) return;
    this.#thread = this.#startThread();
    const { rpc, loaded } = this.#thread;
    loaded.then(() => rpc.warmUp()).catch(() => {});
  }

  async run(turn: Turn, supervisor: Supervisor): Promise<TurnEnd> {
    const { signal, tools, ...data } = turn;
    this.#thread ??= this.#startThread();
    const { rpc, loaded } = this.#thread;
    await Promise.race([loaded, signal.aborted || once(signal, "abort")]);
    if (signal.aborted) return { kind: "aborted" };

    const entry: OpenTurn = { turn, supervisor, inContext: AsyncLocalStorage.snapshot() };
    const abort = () => void rpc.abort(turn.runId).catch(() => {});
    this.#turns.set(turn.runId, entry);
    signal.addEventListener("abort", abort);
    try {
      const end = await rpc.run({ ...data, tools: tools.map(({ execute: _, ...tool }) => tool) });
      if (entry.fault) throw entry.fault;
      return end;
    } finally {
      signal.removeEventListener("abort", abort);
      this.#turns.delete(turn.runId);
    }
  }

  async dispose(): Promise<void> {
    await this.#thread?.worker.terminate();
  }

  #startThread(): Thread {
    const { resolveSdk, env, ...options } = this.#options;
    const worker = startSessionsThread({
      workerData: { ...options, sdkUrl: resolveSdk() } satisfies ThreadOptions,
      env: { ...env, [CHILD_MARK]: env[CHILD_MARK] || "session" },
    });
    const rpc = link<ThreadSide, CrewSide>(worker, {
      ask: (runId, method, args) => this.#supervise(runId, method, args),
      tell: (runId, method, args) => void this.#supervise(runId, method, args),
      runTool: async (runId, name, input, toolCallId) => {
        const entry = this.#turns.get(runId);
        const tool = entry?.turn.tools.find((tool) => tool.name === name);
        return entry?.inContext(() => tool?.execute(input, { toolCallId }));
      },
    });
    const retire = (cause: string) => {
      if (this.#thread?.worker === worker) this.#thread = undefined;
      const error = new Error(cause);
      rpc.$rejectPendingCalls(({ reject }) => reject(error));
      rpc.$close();
      void worker.terminate();
      return error;
    };
    worker.on("error", (error) => retire(`The thread of the subagents crashed: ${messageOf(error)}`));
    worker.on("exit", () => retire("The thread of the subagents ended."));
    const loaded = rpc.load().catch((error) => {
      throw retire(`Cline's SDK did not load: ${messageOf(error)}`);
    });
    return { worker, rpc, loaded };
  }

  /** A session that cannot be metered or recorded must not go on, so a fault here refuses the rest of its turn. */
  async #supervise(runId: string, method: keyof Supervisor, args: unknown[]): Promise<Decision> {
    const entry = this.#turns.get(runId);
    if (!entry) return TURN_ENDED;
    if (entry.fault && method.startsWith("before")) return refused(messageOf(entry.fault));
    try {
      const decision = await entry.inContext(() => Reflect.apply(entry.supervisor[method], entry.supervisor, args));
      return entry.fault ? refused(messageOf(entry.fault)) : decision;
    } catch (error) {
      if (!entry.turn.signal.aborted) entry.fault ??= error;
      await this.#thread?.rpc.abort(runId).catch(() => {});
      return refused(messageOf(error));
    }
  }
}
