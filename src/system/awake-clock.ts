const TICK_MS = 200;
/** A thread that did not get to run for this long was suspended, by a signal or with its machine. */
const GAP_MS = 1_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

let awakeMs = 0;
let lastLook = Number.NaN;
let ticker: NodeJS.Timeout | undefined;

/**
 * Like `performance.now()`, without the time for which the process was suspended. No clock of the system leaves that
 * out, so this one looks at the time often and skips the gaps. Only one thread's values can be compared.
 */
export function awakeNow(): number {
  const now = performance.now();
  const passed = now - lastLook;
  lastLook = now;
  if (passed >= 0 && passed <= GAP_MS) awakeMs += passed;
  else {
    // A machine that is merely overloaded must still reach its time limits.
    awakeMs += TICK_MS;
    clearInterval(ticker);
    ticker = setInterval(awakeNow, TICK_MS).unref();
  }
  return awakeMs;
}

/** Like `setTimeout`, on the clock of `awakeNow`. It never fires early, also for `Infinity`. Returns what cancels it. */
export function afterAwake(ms: number, action: () => void, { unref = false } = {}): () => void {
  const due = awakeNow() + ms;
  let timer: NodeJS.Timeout;
  function wait(left: number): void {
    timer = setTimeout(
      () => (awakeNow() < due ? wait(due - awakeNow()) : action()),
      Math.min(LONGEST_TIMER_MS, Math.max(0, Math.ceil(left))),
    );
    if (unref) timer.unref();
  }
  wait(ms);
  return () => clearTimeout(timer);
}
