import pTimeout from "p-timeout";

/** Rejects where `work` takes longer than `ms`. */
export function within<T>(ms: number, work: Promise<T>, message = `no answer in ${ms / 1000} s`): Promise<T> {
  return pTimeout(work, { milliseconds: Math.max(1, ms), message });
}
