import { setTimeout as sleep } from "node:timers/promises";
import type { WorkflowHandle } from "@temporalio/client";
import { awakeNow } from "../../system/awake-clock.ts";
import { messageOf } from "../../system/errors.ts";
import { oneLine } from "../../text/clip.ts";
import type { Heartbeat, JobInput, JobOutput } from "../protocol.ts";
import { type Server, STEP_TIMEOUT_MS } from "../server.ts";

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

/** `isAgain`: the server had the job, and has forgotten it. */
type Input = (isAgain: boolean) => JobInput;

interface Heard {
  heartbeat?: Heartbeat;
  /** Whether a worker has it now. */
  isAlive: boolean;
  /** Why its last attempt failed. */
  failure?: string;
}

/** One job on the server. */
export class JobHandle {
  readonly #server: Server;
  readonly #handle: WorkflowHandle;
  #isStarted = false;
  #wasForgotten = false;
  #waiting?: Promise<JobOutput | undefined>;

  constructor(server: Server, id: string) {
    this.#server = server;
    this.#handle = server.client.workflow.getHandle(id);
  }

  /** Starts the job unless the server knows it, and stays with it. Resolves to nothing where it was left. */
  async see(input: Input, { stop, leave, patienceMs, onHeartbeat, onWait }: Watcher): Promise<JobOutput | undefined> {
    const ended = new AbortController();
    let [wellAt, stopAt] = [awakeNow(), Infinity];
    try {
      while (!leave.aborted) {
        if (stop.aborted) stopAt = Math.min(stopAt, awakeNow());
        if (awakeNow() - stopAt > STOP_PATIENCE_MS) return await this.#abandon().catch(() => undefined);
        const isOverdue = awakeNow() - wellAt > patienceMs;
        const news = await this.#look(input, stop.aborted, ended.signal).catch(async (error) => {
          if (isOverdue) throw error;
          onWait(messageOf(error));
          await sleep(LOOK_EVERY_MS);
        });
        if (!news) continue;
        if ("output" in news) return news.output;
        if (news.heartbeat) await onHeartbeat(news.heartbeat, news.isAlive);
        if (!news.isAlive) onWait(`waiting for a worker${news.failure ? `, after: ${news.failure}` : ""}`);
        // Behind other jobs it may wait for any time.
        if (!news.isAlive && isOverdue) await this.#server.liveWorkers();
        if (news.isAlive || isOverdue) wellAt = awakeNow();
      }
      return undefined;
    } finally {
      ended.abort();
    }
  }

  /** Stops the job, and resolves to what came of it. */
  async recall(): Promise<JobOutput> {
    // The server forgets the heartbeat once the job has ended.
    const heard = await this.#lastHeard();
    if (!heard) return {};
    await this.#cancel();
    const output = (await this.#result(AbortSignal.timeout(STOP_PATIENCE_MS))) ?? (await this.#abandon());
    return { ...output, lastHeartbeat: output.lastHeartbeat ?? heard.heartbeat };
  }

  /** The output as soon as there is one, or else after a moment what was last heard. */
  async #look(input: Input, isStopped: boolean, ended: AbortSignal): Promise<{ output: JobOutput } | Heard> {
    if (!this.#isStarted) await this.#start(input(this.#wasForgotten));
    if (isStopped) await this.#cancel();
    this.#waiting ??= this.#result(ended).finally(() => {
      this.#waiting = undefined;
    });
    const output = await Promise.race([this.#waiting, sleep(LOOK_EVERY_MS, undefined, { ref: false })]);
    if (output) return { output };
    const heard = await this.#lastHeard();
    // It has come back without its database.
    if (!heard) [this.#isStarted, this.#wasForgotten] = [false, true];
    return heard ?? { isAlive: false };
  }

  async #cancel(): Promise<void> {
    await this.#server.ask(() => this.#handle.cancel().catch(unlessGone), 3 * LOOK_EVERY_MS);
  }

  /** Nothing where the server does not know the job. */
  async #lastHeard(): Promise<Heard | undefined> {
    const known = await this.#server.ask(() => this.#handle.describe().catch(unlessGone), 3 * LOOK_EVERY_MS);
    if (!known) return undefined;
    const [activity] = known.raw.pendingActivities ?? [];
    const [details] = activity?.heartbeatDetails?.payloads ?? [];
    const { payloadConverter } = this.#server.client.options.loadedDataConverter;
    return {
      heartbeat: details && payloadConverter.fromPayload(details),
      isAlive: activity?.state === STARTED,
      failure: oneLine(activity?.lastFailure?.message ?? "", 300),
    };
  }

  async #start(input: JobInput): Promise<void> {
    const { client, settings } = this.#server;
    const options = {
      workflowId: this.#handle.workflowId,
      taskQueue: settings.taskQueue,
      args: [input],
      workflowTaskTimeout: STEP_TIMEOUT_MS,
    };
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
  async #abandon(): Promise<JobOutput> {
    const heard = await this.#lastHeard();
    await this.#server.ask(() => this.#handle.terminate("It was stopped.").catch(unlessGone), 3 * LOOK_EVERY_MS);
    return { lastHeartbeat: heard?.heartbeat };
  }
}

function unlessGone(error: Error): undefined {
  if (error.name !== "WorkflowNotFoundError") throw error;
}
