import { afterEach, expect, test, vi } from "vitest";
import { Throttle } from "../../src/crew/limits/throttle.ts";

afterEach(() => vi.useRealTimers());

test("a request that hangs does not keep a refused one out for ever", async () => {
  vi.useFakeTimers();
  const throttle = new Throttle();
  const admit = () => throttle.admit(new AbortController().signal, false);
  await admit();
  const release = await admit();
  throttle.refused({ kind: "rate limit", cause: "HTTP 429", retryAfterMs: 2000 }, 600_000);
  release();
  const admitted = vi.fn();
  admit().then(admitted);
  await vi.advanceTimersByTimeAsync(21_000);
  expect(admitted).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2000);
  expect(admitted).toHaveBeenCalledOnce();
});
