import type { ProviderFault } from "../../crew/child/runner.ts";
import { parseJson } from "../../system/attempt.ts";
import { messageOf } from "../../system/errors.ts";
import { oneLine } from "../../text/clip.ts";
import { overflowIn } from "./overflow.ts";

const CAUSE_CHARS = 500;
const RATE_LIMIT = /rate.?limit|too many requests|throttl|resource.?exhausted/i;
const OUTAGE =
  /overload|server.?(error|had an error|(is )?busy)|api_error|unavailable|\binternal\b|bad gateway|timed?.?out|capacity|provider returned error/i;
/** Gateways pass these on under a status of their own. */
const BUSY = /\boverloaded|capacity.exceeded|(at|over) capacity/i;
/** No wait mends these, whatever wait comes with them: Gemini names some seconds for a daily quota too. */
const LASTING = /insufficient_quota|PerDay|\blimit: 0\b|request too large|requires more system memory/i;
/** These pass only where the provider says when. */
const QUOTA =
  /(daily|weekly|monthly|usage|spend(ing)?|free( model)?|clinepass)[ _]limit|per.day|insufficient.(balance|credit|funds)|credit balance|exceeded your current quota/i;
const DROPPED =
  /ECONNRESET|EPIPE|UND_ERR_(SOCKET|HEADERS_TIMEOUT)|ConnectionClosed|socket.*(closed|hang up)|other side closed|^terminated/i;
const UNREACHABLE =
  /fetch failed|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ConnectionRefused|FailedToOpenSocket|(cannot|unable to) connect/i;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

interface ErrorBody {
  error?: string | ErrorBody | null;
  response?: ErrorBody;
  type?: string;
  code?: string | number;
  message?: string;
}

/** What our own watch on a stream throws. Its message says nothing that Cline would take as a reason to retry. */
export class BrokenStream extends Error {
  readonly fault: ProviderFault;

  constructor(fault: ProviderFault) {
    super("The reply is not whole.");
    this.fault = fault;
  }
}

/** Nothing for a refusal that Cline does not retry, such as a wrong key. */
export function faultInResponse({ status, headers }: Pick<Response, "status" | "headers">, body: string) {
  const cause = `HTTP ${status}: ${messageIn(parsed(body)) ?? body}`;
  return faultOf(status, body, cause, retryAfterMs(headers));
}

/** An error event in one line of a stream, whose own status was 200. */
export function faultInEvent(line: string): ProviderFault | undefined {
  if (!line.includes('"error"')) return undefined;
  const event = parsed(line.replace(/^data:/, ""));
  const error = event?.error ?? event?.response?.error ?? (event?.type === "error" ? event : undefined);
  if (!error) return undefined;
  const status = Number((error as ErrorBody).code);
  const text = JSON.stringify(error);
  return faultOf(status >= 400 && status < 600 ? status : undefined, text, messageIn({ error }) ?? text);
}

/** What `fetch`, or the reading of its body, threw. Node and Bun word these differently. */
export function faultInConnection(error: unknown): ProviderFault | undefined {
  if (error instanceof BrokenStream) return error.fault;
  const chain: { code?: string; message?: string; cause?: unknown }[] = [];
  for (let link = error; link instanceof Error && chain.length < 4; link = link.cause) chain.push(link);
  const text = chain.map(({ code = "", message }) => `${message} ${code}`).join(" ") || messageOf(error);
  const kind = DROPPED.test(text) ? "reset" : UNREACHABLE.test(text) ? "unreachable" : undefined;
  const detail = chain.at(-1)?.message || text;
  return kind && { kind, cause: oneLine(`The connection to the provider failed: ${detail}`, CAUSE_CHARS) };
}

/** A hub hides its traffic, and hands back only the words of the last error. */
export function faultInText(text: string): ProviderFault | undefined {
  return faultOf(undefined, text, text) ?? faultInConnection(text);
}

/** Retry-After is in seconds or a date. Some providers add a finer header of their own. */
export function retryAfterMs(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    Number(value || Number.NaN) * 1000,
    Date.parse(value) - Date.now(),
  ];
  const ms = readings.find(Number.isFinite);
  return ms === undefined ? undefined : Math.max(0, ms);
}

function faultOf(status: number | undefined, text: string, cause: string, headerMs?: number) {
  const retryAfterMs = headerMs ?? waitIn(text);
  const kind = kindOf(status, text, retryAfterMs !== undefined);
  return kind && { kind, cause: oneLine(cause, CAUSE_CHARS), retryAfterMs };
}

function kindOf(status: number | undefined, text: string, namesWait: boolean): ProviderFault["kind"] | undefined {
  const isRateLimit = status === 429 || ([undefined, 400, 403].includes(status) && RATE_LIMIT.test(text));
  const isBusy = status !== 401 && status !== 404 && BUSY.test(text);
  const isOutage = isBusy || (status ? status >= 500 || status === 408 : OUTAGE.test(text));
  // Some servers give an overflow a 500. It is mended by folding or compacting, never by waiting.
  if (!isRateLimit && (!isOutage || overflowIn(text))) return undefined;
  // Gemini words a limit per minute as an exceeded quota.
  const isSpent = QUOTA.test(text) && !namesWait && !/RESOURCE_EXHAUSTED|per.?minute/i.test(text);
  if (isSpent || LASTING.test(text) || status === 501 || status === 505) return "lasting";
  return isRateLimit ? "rate limit" : "outage";
}

/** Gemini's `"retryDelay": "37s"`, ChatGPT's `"resets_in_seconds": 90`, or a sentence's "try again in 1m2.5s". */
function waitIn(text: string): number | undefined {
  const seconds = /"(?:retryDelay|resets_in_seconds|retry_after)":\s*"?(\d+(?:\.\d+)?)/.exec(text)?.[1];
  if (seconds) return Number(seconds) * 1000;
  const span = /(?:try again|retry) (?:in|after) ((?:\d+(?:\.\d+)? ?(?:ms|[smh]) ?){1,3})/i.exec(text)?.[1];
  const parts = [...(span?.toLowerCase().matchAll(/([\d.]+) ?(ms|[smh])/g) ?? [])];
  return span ? parts.reduce((ms, [, count, unit = ""]) => ms + Number(count) * (UNIT_MS[unit] ?? 0), 0) : undefined;
}

function messageIn(body?: ErrorBody): string | undefined {
  const { error, message } = body ?? {};
  return [error, (error as ErrorBody | undefined)?.message, message].find((it) => typeof it === "string");
}

function parsed(text: string): ErrorBody | undefined {
  return [parseJson<ErrorBody | ErrorBody[]>(text)].flat()[0] ?? undefined;
}
