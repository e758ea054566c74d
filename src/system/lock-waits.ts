import { AsyncLocalStorage } from "node:async_hooks";

/** On whose behalf a lock is waited for. It is asked only once the holder has stopped showing signs of life. */
export interface LockWaiter {
  /** Hears, once for each wait, what it waits for. */
  tell(text: string): void;
  givesUp(): boolean;
}

export class WaitGivenUp extends Error {}

/** Locks are taken many calls below a run or a command, so the waiter travels with the async context. */
export const lockWaiter = new AsyncLocalStorage<LockWaiter>();
