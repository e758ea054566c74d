import { expect, test } from "vitest";
import { Retries } from "../../src/crew/limits/retries.ts";
import { Throttle } from "../../src/crew/limits/throttle.ts";

function remediesFor(kinds) {
  const throttle = new Throttle();
  const retries = new Retries({ providerId: "p", modelId: "m" }, [], 600, () => throttle);
  return kinds.map((kind) => retries.failed({ kind, cause: kind }).kind);
}

test("a reply that is cut as a provider recovers still has its three tries", () => {
  const remedies = remediesFor(["outage", "rate limit", "outage", "cut", "outage", "cut", "cut"]);
  expect(remedies).toEqual([...Array(6).fill("wait"), "give up"]);
});
