import type { Supervisor } from "../crew/runner.ts";

/** A `fetch` for one session that lets its supervisor pace every attempt, and remembers the status that Cline drops. */
export function pacedFetch(supervisor: Supervisor): { fetch: typeof fetch; lastError(): number | undefined } {
  let lastError: number | undefined;
  return {
    lastError: () => lastError,
    async fetch(input, init) {
      await supervisor.beforeAttempt();
      lastError = undefined;
      const response = await fetch(input, init);
      if (!response.ok) lastError = response.status;
      if (response.status === 429) supervisor.rateLimited(retryAfterMs(response.headers));
      return response;
    },
  };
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
