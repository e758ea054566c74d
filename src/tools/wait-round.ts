/** A key that the guard adds to `wait_subagents` calls, because Cline ends a run that repeats one identical call. */
export const WAIT_ROUND = "_round";
