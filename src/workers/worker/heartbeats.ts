import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "@temporalio/activity";
import { redact } from "../../guard/redact.ts";
import { oneLine } from "../../text/clip.ts";
import type { Heartbeat } from "../protocol.ts";
import type { Server } from "../server.ts";

const EVERY_MS = 1_000;

/**
 * Why an attempt must end. `cut off`: the server has not answered for a while, and may soon give the job to another
 * worker. `lost`: it may have done so already, so this attempt's work is of no use.
 */
export type Ending = "cancelled" | "cut off" | "lost";

/** Tells the server how an attempt stands. The SDK's own heartbeat does not say whether it arrived, so this waits for each. */
export class Heartbeats {
  readonly #server: Server;
  readonly #context: Context;
  readonly #read: () => Heartbeat;
  readonly #lostAfterMs: number;
  readonly #closed = new AbortController();
  #ending?: Ending;
  #arrivedAt = Date.now();
  #sending: Promise<unknown> = Promise.resolve();

  constructor(server: Server, context: Context, lostAfterSeconds: number, read: () => Heartbeat) {
    this.#server = server;
    this.#context = context;
    this.#read = read;
    this.#lostAfterMs = lostAfterSeconds * 1000;
    void this.#keepSending();
  }

  get ending(): Ending | undefined {
    const silence = Date.now() - this.#arrivedAt;
    if (silence > this.#lostAfterMs) return "lost";
    return this.#ending ?? (silence > this.#lostAfterMs / 2 ? "cut off" : undefined);
  }

  /** How long it is certain that no other worker has the job. */
  get safeForMs(): number {
    return this.#arrivedAt + this.#lostAfterMs - Date.now();
  }

  /** Resolves once the server knows how the attempt stands now, or the attempt is ending. */
  async confirm(): Promise<void> {
    while (!this.ending && !(await this.send())) await sleep(EVERY_MS / 4);
  }

  /** One at a time, so that an older one never replaces a newer. Resolves to whether it arrived. */
  send(): Promise<boolean> {
    const sent = this.#sending.then(() => this.#send());
    this.#sending = sent;
    return sent;
  }

  close(): void {
    this.#closed.abort();
  }

  async #keepSending(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      await this.send();
      await sleep(EVERY_MS, undefined, { ref: false });
    }
  }

  async #send(): Promise<boolean> {
    if (this.#closed.signal.aborted || this.#ending === "lost") return false;
    const { activity, ...rest } = this.#read();
    const heartbeat = { ...rest, activity: activity && oneLine(redact(activity), 200) };
    const [context, began] = [this.#context, Date.now()];
    const hearsAnswer = (error: Error) => {
      // A server that has lost its database does not know the attempt's namespace either.
      if (/^(Activity|Namespace)NotFoundError$/.test(error.name)) this.#ending = "lost";
      else if (error.name === "ActivityCancelledError") this.#ending = "cancelled";
      else throw error;
    };
    try {
      // Without it the SDK gives the attempt up by its own clock.
      context.heartbeat(heartbeat);
      const call = () => this.#server.client.activity.heartbeat(context.info.taskToken, heartbeat).catch(hearsAnswer);
      await this.#server.ask(call, this.#lostAfterMs / 4);
      this.#arrivedAt = began;
      return true;
    } catch {
      return false;
    }
  }
}
