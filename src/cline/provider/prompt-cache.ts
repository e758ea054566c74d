import { createHash } from "node:crypto";
import pTimeout from "p-timeout";
import { markForCache, type WireRequest } from "./cache-marks.ts";
import { watchBody } from "./watch-body.ts";

/** A little less than the five minutes for which a provider keeps an entry. */
const WARM_FOR_MS = 280_000;
/** A sibling whose reply is this late is no longer waited for. */
const LONGEST_WAIT_MS = 30_000;

/**
 * Marks requests for a cache that needs marks. Such a cache has an entry only once the reply to its request begins, so a
 * request whose start a sibling is just writing waits for that reply.
 */
export class PromptCache {
  readonly #writing = new Map<string, Promise<void>>();
  /** When each start was last sent, oldest first. */
  readonly #warm = new Map<string, number>();

  /** `reminder` gives the text that ends the present request and is not saved. */
  wrap(send: typeof fetch, reminder: () => string | undefined): typeof fetch {
    return async (input, init) => {
      const body = init?.body;
      if (typeof body !== "string" || !/"(cache_control|cachePoint)":/.test(body) || isSigned(init))
        return send(input, init);
      const request: WireRequest & Record<string, unknown> = JSON.parse(body);
      const starts = markForCache(request, reminder());
      if (!starts) return send(input, init);
      const head = [String(input), request.model, request.tools ?? request.toolConfig];
      const keys = starts.map((start) =>
        createHash("sha1")
          .update(JSON.stringify([head, start]))
          .digest("hex"),
      );

      const writers = keys.flatMap((key) => this.#writing.get(key) ?? []);
      if (writers.length > 0)
        await pTimeout(Promise.all(writers), {
          milliseconds: LONGEST_WAIT_MS,
          message: false,
          signal: init?.signal ?? undefined,
        });
      const end = this.#beginWriting(keys);
      try {
        const response = await send(input, { ...init, body: JSON.stringify(request) });
        if (response.ok) return untilReplyBegins(response, end);
        end(false);
        return response;
      } catch (error) {
        end(false);
        throw error;
      }
    };
  }

  #beginWriting(keys: readonly string[]): (isWritten: boolean) => void {
    const sentAt = Date.now();
    for (const [key, at] of this.#warm) {
      if (sentAt - at < WARM_FOR_MS) break;
      this.#warm.delete(key);
    }
    const { promise, resolve } = Promise.withResolvers<void>();
    const own = keys.filter((key) => !this.#warm.has(key) && !this.#writing.has(key));
    for (const key of own) this.#writing.set(key, promise);
    return (isWritten) => {
      for (const key of own.splice(0)) this.#writing.delete(key);
      for (const key of isWritten ? keys : []) {
        this.#warm.delete(key);
        this.#warm.set(key, sentAt);
      }
      resolve();
    };
  }
}

/** A gateway sends its headers, and comment lines, before the model has read the request. */
function untilReplyBegins(response: Response, end: (hasBegun: boolean) => void): Response {
  const see = (text: string) => {
    const hasBegun = /^[^:\s]/m.test(text);
    if (hasBegun) end(true);
    return hasBegun;
  };
  return watchBody(response, see, () => end(false));
}

/** With AWS credentials, the signature covers the body before it reaches us. */
function isSigned(init?: RequestInit): boolean {
  return new Headers(init?.headers).get("authorization")?.startsWith("AWS4-") === true;
}
