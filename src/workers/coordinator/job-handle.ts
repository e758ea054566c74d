import { setTimeout as sleep } from "node:timers/promises";
import type { WorkflowHandle } from "@temporalio/client";
import { awakeNow } from "../../system/awake-clock.ts";
import { messageOf } from "../../system/errors.ts";
import type { Heartbeat, JobInput, JobOutput } from "../protocol.ts";
import type { Server } from "../server.ts";

const LOOK_EVERY_MS = 1_000;
/** How long a stopped job gets to hand in its work. */
const STOP_PATIENCE_MS = 8_000;
const STARTED = 2;

export interface Watcher {
  /** Aborted when the job is to stop. */
  stop: AbortSignal;
  /** Aborted when this process no longer waits. The job goes on. */
  leave: AbortSignal;
  /** How long the server, or all workers, may be away. */
  patienceMs: number;
  onHeartbeat(heartbeat: Heartbeat, isAlive: boolean): Promise<void>;
  onWait(cause: string): void;
}

interface Heard {
  heartbeat?: Heartbeat;
  /** Whether a worker has it now. */
  isAlive: boolean;
}

/** One job on the server. */
export class JobHandle {
  readonly #server: Server;
  readonly #handle: WorkflowHandle;
  #isStarted = false;
  #waiting?: Promise<JobOutput | undefined>;

  constructor(server: Server, id: string) {
    this.#server = server;
    this.#handle = server.client.workflow.getHandle(id);
  }

  /** Starts the job unless the server knows it, and stays with it. Resolves to nothing where it was left. */
  async see(
    input: JobInput,
    { stop, leave, patienceMs, onHeartbeat, onWait }: Watcher,
  ): Promise<JobOutput | undefined> {
    const ended = new AbortController();
    let [wellAt, stopAt] = [awakeNow(), Infinity];
    try {
      while (!leave.aborted) {
        if (stop.aborted) stopAt = Math.min(stopAt, awakeNow());
        if (awakeNow() - stopAt > STOP_PATIENCE_MS) return await this.#abandon();
        const isOverdue = awakeNow() - wellAt > patienceMs;
        const news = await this.#look(input, stop.aborted, ended.signal).catch(async (error) => {
          if (isOverdue) throw error;
          onWait(messageOf(error));
          await sleep(LOOK_EVERY_MS);
        });
        if (!news) continue;
        if ("output" in news) return news.output;
        if (news.heartbeat) await onHeartbeat(news.heartbeat, news.isAlive);
        if (!news.isAlive) onWait("waiting for a worker");
        // Behind other jobs it may wait for any time.
        if (!news.isAlive && isOverdue) await this.#server.liveWorkers();
        if (news.isAlive || isOverdue) wellAt = awakeNow();
      }
      return undefined;
    } finally {
      ended.abort();
    }
  }

  /** The output as soon as there is one, or else after a moment what was last heard. */
  async #look(input: JobInput, isStopped: boolean, ended: AbortSignal): Promise<{ output: JobOutput } | Heard> {
    if (!this.#isStarted) await this.#start(input);
    if (isStopped) await this.cancel();
    this.#waiting ??= this.#result(ended).finally(() => {
      this.#waiting = undefined;
    });
    const output = await Promise.race([this.#waiting, sleep(LOOK_EVERY_MS, undefined, { ref: false })]);
    return output ? { output } : this.#lastHeard();
  }

  async cancel(): Promise<void> {
    await this.#server.ask(() => this.#handle.cancel().catch(unlessGone), 3 * LOOK_EVERY_MS);
  }

  async #lastHeard(): Promise<Heard> {
    const { raw } = await this.#server.ask(() => this.#handle.describe(), 3 * LOOK_EVERY_MS);
    const [activity] = raw.pendingActivities ?? [];
    const [details] = activity?.heartbeatDetails?.payloads ?? [];
    const { payloadConverter } = this.#server.client.options.loadedDataConverter;
    return { heartbeat: details && payloadConverter.fromPayload(details), isAlive: activity?.state === STARTED };
  }

  async #start(input: JobInput): Promise<void> {
    const { client, settings } = this.#server;
    const options = { workflowId: this.#handle.workflowId, taskQueue: settings.taskQueue, args: [input] };
    const start = () =>
      client.workflow.start("crewJob", { ...options, workflowIdReusePolicy: "REJECT_DUPLICATE" }).catch((error) => {
        if (error.name !== "WorkflowExecutionAlreadyStartedError") throw error;
      });
    await this.#server.ask(start);
    this.#isStarted = true;
  }

  /** Nothing where the wait was cut, and has to begin again. */
  async #result(signal: AbortSignal): Promise<JobOutput | undefined> {
    try {
      return await this.#server.client.connection.withAbortSignal(signal, () => this.#handle.result());
    } catch (error) {
      const { name, cause } = error as Error;
      if (name === "WorkflowFailedError") return { fault: `It was ended on the server: ${messageOf(cause)}` };
      return signal.aborted ? undefined : sleep(LOOK_EVERY_MS, undefined);
    }
  }

  /** Its worker, if it still has one, hears of this at its next heartbeat. A server that is away keeps the job. */
  async #abandon(): Promise<JobOutput | undefined> {
    try {
      const { heartbeat } = await this.#lastHeard();
      await this.#server.ask(() => this.#handle.terminate("It was stopped."), 3 * LOOK_EVERY_MS);
      return { lastHeartbeat: heartbeat };
    } catch {
      return undefined;
    }
  }
}

function unlessGone(error: Error): void {
  if (error.name !== "WorkflowNotFoundError") throw error;
}
