import { expect, test } from "vitest";
import { faultInConnection, faultInEvent, faultInResponse, faultInText } from "../../../src/cline/provider/faults.ts";

const QUOTA = "You exceeded your current quota, please check your plan and billing details.";
const gemini = (quotaId) => ({
  code: 429,
  status: "RESOURCE_EXHAUSTED",
  message: QUOTA,
  details: [{ violations: [{ quotaId }] }, { retryDelay: "37s" }],
});

test.each([
  [429, { message: "Rate limit reached. Please try again in 1m2.5s." }, "rate limit", 62_500],
  [429, { message: "Rate limit reached. Please try again in 20ms." }, "rate limit", 20],
  [429, gemini("GenerateRequestsPerMinutePerProjectPerModel"), "rate limit", 37_000],
  [429, gemini("GenerateRequestsPerDayPerProjectPerModel"), "lasting", 37_000],
  [429, { code: "insufficient_quota", message: QUOTA }, "lasting"],
  [429, { type: "usage_limit_reached", resets_in_seconds: 90 }, "rate limit", 90_000],
  [429, { type: "usage_limit_reached" }, "lasting"],
  [429, { message: "Rate limit exceeded: free-models-per-day" }, "lasting"],
  [429, { message: "Request too large for gpt-4o on tokens per min" }, "lasting"],
  [403, { message: "Rate limit exceeded" }, "rate limit"],
  [529, { type: "overloaded_error" }, "outage"],
  [502, "<html>Bad Gateway</html>", "outage"],
  [500, "model requires more system memory than is available", "lasting"],
  [500, { message: "the request exceeds the available context size" }, undefined],
  [500, { message: "prompt is too long: 210000 tokens > 200000 maximum" }, undefined],
  [500, { message: "the input length exceeds the context length" }, undefined],
  [503, { message: "No server with this context window is up" }, "outage"],
  [400, { message: "The upstream model is overloaded" }, "outage"],
  [498, { code: "capacity_exceeded" }, "outage"],
  [401, { message: "invalid key; see the rate limits page" }, undefined],
  [404, { message: "model unavailable" }, undefined],
])("HTTP %i with %j is %s", (status, error, kind, wait = undefined) => {
  const fault = faultInResponse({ status, headers: new Headers() }, JSON.stringify({ error }));
  expect([fault?.kind, fault?.retryAfterMs]).toEqual([kind, wait]);
});

test.each([
  [{ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }, "outage"],
  [{ type: "error", code: "rate_limit_exceeded", message: "Slow down" }, "rate limit"],
  [{ type: "response.failed", response: { error: { code: "server_error", message: "Sorry" } } }, "outage"],
  [{ error: { code: 502, message: "Upstream left" } }, "outage"],
  [{ type: "error", error: { type: "invalid_request_error", message: "Bad image" } }, undefined],
  [{ type: "response.created", response: { error: null } }, undefined],
  [{ choices: [{ delta: { content: '{"error": "overloaded"}' } }] }, undefined],
])("the event %j is %s", (event, kind) => {
  expect(faultInEvent(`data: ${JSON.stringify(event)}\r`)?.kind).toBe(kind);
});

test("connections fail in Node's words, in Bun's, and in a hub's", () => {
  const coded = (code) => Object.assign(new Error("It failed."), { code });
  const inNode = (code) => new TypeError("fetch failed", { cause: coded(code) });
  const errors = [inNode("ECONNREFUSED"), inNode("UND_ERR_SOCKET"), coded("ConnectionRefused"), coded("ECONNRESET")];
  expect(errors.map((error) => faultInConnection(error)?.kind)).toEqual([
    "unreachable",
    "reset",
    "unreachable",
    "reset",
  ]);
  expect(faultInConnection(new Error("A bug."))).toBeUndefined();
  expect(["Overloaded", "no access"].map((text) => faultInText(text)?.kind)).toEqual(["outage", undefined]);
});
