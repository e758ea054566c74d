import { afterAwake, awakeNow } from "../../system/awake-clock.ts";
import { oneLine } from "../../text/clip.ts";
import { BrokenStream, faultInEvent } from "./faults.ts";
import { lineSplitter, readStreamEvent } from "./stream-events.ts";

const CAUSE_CHARS = 500;

/** Watches the replies of one session for what Cline does not see: a stall, an early end, and the real stop reason. */
export class StreamWatch {
  /** Of the last reply, in the provider's own word. */
  stopReason?: string;
  readonly #stallSeconds: number;

  constructor(stallSeconds: number) {
    this.#stallSeconds = stallSeconds;
  }

  /** A `fetch` that throws a `BrokenStream`, or whose body does, for a reply that will not come whole. */
  around(send: typeof fetch): typeof fetch {
    return async (input, init) => {
      this.stopReason = undefined;
      const clock = new StallClock(this.#stallSeconds, localServerAt(input));
      const signal = AbortSignal.any([clock.signal, ...(init?.signal ? [init.signal] : [])]);
      try {
        const response = await send(input, { ...init, signal });
        if (response.ok && response.body) return new Response(this.#watched(response, clock), response);
        clock.stop();
        return response;
      } catch (error) {
        clock.stop();
        throw clock.signal.reason ?? error;
      }
    };
  }

  #watched({ body, headers }: Response, clock: StallClock): ReadableStream<Uint8Array> {
    const reader = (body as ReadableStream<Uint8Array>).getReader();
    // Bedrock frames its events in binary, so there any bytes count as content.
    const isBinary = headers.get("content-type")?.includes("amazon.eventstream");
    const linesIn = lineSplitter();
    let [hasContent, owesStop, hasEnded] = [false, false, false];

    const see = (line: string) => {
      const event = readStreamEvent(line);
      // Cline would ask again by itself, and join the two texts.
      if (event.isError && hasContent) throw errorIn(line);
      if (event.hasContent) clock.restart();
      hasContent ||= event.hasContent;
      owesStop ||= event.promisesStop === true;
      hasEnded ||= Boolean(event.stopReason || event.isDone || event.isError);
      this.stopReason = event.stopReason ?? this.stopReason;
    };
    const next = async () => {
      const { done, value } = await reader.read();
      if (isBinary) clock.restart();
      else linesIn(value).forEach(see);
      if (done && owesStop && !hasEnded) throw cut("The provider's reply broke off before its end.");
      return value;
    };

    return new ReadableStream({
      async pull(controller) {
        try {
          const chunk = await next();
          if (chunk) return controller.enqueue(chunk);
        } catch (error) {
          clock.stop();
          reader.cancel().catch(() => {});
          // A server that stays on the line after a whole reply has lost nothing.
          if (!(hasEnded && clock.signal.aborted)) throw clock.signal.reason ?? error;
        }
        clock.stop();
        controller.close();
      },
      cancel(reason) {
        clock.stop();
        return reader.cancel(reason);
      },
    });
  }
}

/** Aborts its signal when it has run for `seconds` without a restart. */
class StallClock {
  readonly #seconds: number;
  readonly #stall = new AbortController();
  readonly signal = this.#stall.signal;
  readonly #server?: ServerActivity;
  #cancel?: () => void;

  constructor(seconds: number, server?: ServerActivity) {
    this.#seconds = seconds;
    this.#server = server;
    this.#awaitFirstContent(seconds * 1000);
  }

  restart(): void {
    if (this.#server) this.#server.lastContentAt = awakeNow();
    this.#after(this.#seconds * 1000, () => this.#expire());
  }

  /** While a local server is answering others, a request without content is in its queue. */
  #awaitFirstContent(ms: number): void {
    this.#after(ms, () => {
      const left = this.#server ? this.#server.lastContentAt + this.#seconds * 1000 - awakeNow() : 0;
      left > 0 ? this.#awaitFirstContent(left) : this.#expire();
    });
  }

  #after(ms: number, action: () => void): void {
    this.stop();
    this.#cancel = afterAwake(ms, action, { unref: true });
  }

  #expire(): void {
    this.#stall.abort(cut(`The provider sent no content for stallTimeoutSeconds (${this.#seconds}).`));
  }

  stop(): void {
    this.#cancel?.();
  }
}

const cut = (cause: string) => new BrokenStream({ kind: "cut", cause });

function errorIn(line: string): Error {
  const fault = faultInEvent(line);
  return fault ? new BrokenStream(fault) : new Error(oneLine(line.replace(/^data:/, ""), CAUSE_CHARS));
}

const LOCAL_HOST =
  /^(?:127\.|10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.)[\d.]+$|^\[::1\]$|^[^.:]+$|\.(?:local|internal|lan)$/;

/** What one server has lately done for any of this thread's sessions. */
export interface ServerActivity {
  lastContentAt: number;
}

const servers = new Map<string, ServerActivity>();

/** Nothing for a hosted provider, which works on requests side by side. A local server may take them in turn. */
function localServerAt(input: Parameters<typeof fetch>[0]): ServerActivity | undefined {
  const url = URL.parse(input instanceof Request ? input.url : String(input));
  if (!url || !LOCAL_HOST.test(url.hostname)) return undefined;
  const server = servers.get(url.host) ?? { lastContentAt: Number.NEGATIVE_INFINITY };
  servers.set(url.host, server);
  return server;
}
