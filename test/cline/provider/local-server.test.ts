import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { StreamWatch } from "../../../src/cline/provider/stream-watch.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const CONTENT = 'data: {"choices":[{"delta":{"content":"x"},"finish_reason":"stop"}]}\n\n';
const silent = (_, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject));

test.each([
  ["http://localhost:8080/v1", true],
  ["http://192.168.1.7:8000/v1", true],
  ["https://provider.invalid/v1", false],
])("at %s, a request that waits while others are answered is in a queue: %s", async (url, isQueued) => {
  const stalled = vi.fn();
  new StreamWatch(10).around(silent)(url).catch(stalled);
  for (let other = 0; other < 5; other++) {
    await vi.advanceTimersByTimeAsync(6000);
    await (await new StreamWatch(10).around(async () => new Response(CONTENT))(url)).text();
  }
  expect(stalled).toHaveBeenCalledTimes(isQueued ? 0 : 1);
  await vi.advanceTimersByTimeAsync(10_001);
  expect(stalled).toHaveBeenCalledOnce();
});
