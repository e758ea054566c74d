import type { Model } from "../../ledger/run.ts";
import { awakeNow } from "../../system/awake-clock.ts";
import { duration } from "../../text/figures.ts";
import type { ProviderFault } from "../child/runner.ts";
import { modelName } from "../models/choice.ts";
import { FEW_TRIES, type Throttle } from "./throttle.ts";

/** What a child does about its provider. */
export type Remedy =
  | { kind: "wait"; cause: string }
  | { kind: "fall back"; cause: string; model: Model }
  | { kind: "give up"; cause: string };

/** Decides, for one child, between waiting for its model, changing to a fallback and giving up. */
export class Retries {
  readonly #first: Model;
  readonly #patienceMs: number;
  readonly #throttleFor: (key: string) => Throttle;
  /** The fallbacks, then the models that were left for a fault that may pass. */
  readonly #spare: Model[];
  #model: Model;
  /** Failures in a row on the present model. */
  #tries = 0;
  /** Those of them that are not worth a long wait. */
  #doubtfulTries = 0;
  #changes = 0;
  #failingSince?: number;

  constructor(model: Model, fallbacks: Model[], patienceSeconds: number, throttleFor: (key: string) => Throttle) {
    this.#first = this.#model = model;
    this.#spare = fallbacks.filter((fallback) => modelName(fallback) !== modelName(model));
    this.#patienceMs = patienceSeconds * 1000;
    this.#throttleFor = throttleFor;
  }

  get throttle(): Throttle {
    return this.#throttleOf(this.#model);
  }

  succeeded(): void {
    this.#tries = this.#doubtfulTries = this.#changes = 0;
    this.#failingSince = undefined;
    this.throttle.served();
  }

  /** Call it while the failed request still holds its place in the throttle. */
  failed(fault: ProviderFault): Remedy {
    const { throttle } = this;
    const { kind, cause, retryAfterMs = 0 } = fault;
    const now = awakeNow();
    this.#tries++;
    this.#failingSince ??= now;
    // The provider's clock counts too, or each item of a sweep would wait the whole time anew.
    const leftMs = Math.min(this.#failingSince, throttle.failingSince ?? now) + this.#patienceMs - now;
    // A reply that is cut off is paid for each time, and a reset by a server that never answered may be a wrong port.
    const isDoubtful = kind === "cut" || (kind === "reset" && !throttle.hasAnswered);
    if (isDoubtful) this.#doubtfulTries++;
    const isWrongAddress = kind === "unreachable" && !throttle.hasAnswered;
    if (kind === "lasting" || isWrongAddress || this.#doubtfulTries >= FEW_TRIES) return this.abandon(cause);

    const patience = `providerRetrySeconds (${this.#patienceMs / 1000})`;
    if (leftMs <= 0) {
      throttle.stillFailing();
      return this.abandon(`${cause} (It went on for longer than ${patience}.)`);
    }
    if (retryAfterMs > leftMs)
      return this.abandon(`${cause} (It is rate limited for ${Math.round(retryAfterMs / 1000)} s, past ${patience}.)`);
    throttle.refused(fault, leftMs);
    return this.#change(cause) ?? { kind: "wait", cause: `${cause} (retrying for up to ${duration(leftMs)})` };
  }

  /** Nothing where the provider's queue is open. */
  heldUp(): Remedy | undefined {
    const { pausedForMs, cause } = this.throttle;
    return pausedForMs > 0 ? (this.#change(cause) ?? { kind: "wait", cause }) : undefined;
  }

  /** Leaves the present model for good. */
  abandon(cause: string): Remedy {
    const model = this.#spare[0];
    return model ? this.#take(model, cause) : { kind: "give up", cause };
  }

  /** Each change costs a new session, so a request that fails everywhere changes ever more seldom. */
  #change(cause: string): Remedy | undefined {
    const laps = Math.floor(this.#changes / Math.max(1, this.#spare.length));
    if (!this.throttle.isDown && this.#tries < FEW_TRIES * 2 ** laps) return undefined;
    const model = this.#spare.find((spare) => !this.#throttleOf(spare).isDown);
    if (!model) return undefined;
    this.#spare.push(this.#model);
    return this.#take(model, cause);
  }

  #take(model: Model, cause: string): Remedy {
    this.#spare.splice(this.#spare.indexOf(model), 1);
    this.#model = model;
    this.#tries = this.#doubtfulTries = 0;
    this.#changes++;
    return { kind: "fall back", model, cause };
  }

  /** Limits and overloads are often one model's, so a fallback at the same provider does not wait in its queue. */
  #throttleOf(model: Model): Throttle {
    const isSibling = model.providerId === this.#first.providerId && model.modelId !== this.#first.modelId;
    return this.#throttleFor(isSibling ? modelName(model) : model.providerId);
  }
}
