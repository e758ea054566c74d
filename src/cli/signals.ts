import { constants } from "node:os";
import { IS_WINDOWS } from "../system/environment.ts";
import { pauseKeys } from "./keys.ts";
import { warn } from "./terminal.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const TELL_AFTER_MS = 2_000;

/** Node runs a signal's handler between two transactions, so Ctrl-Z never leaves the ledger locked for everyone else. */
export function suspendBetweenWrites(): void {
  if (IS_WINDOWS) return;
  process.once("SIGTSTP", () => {
    process.kill(process.pid, "SIGTSTP");
    suspendBetweenWrites();
  });
}

let exitCode: number | undefined;

/** Notes that the user has asked this process to end, and gives the exit code for that. */
export function noteSignal(signal: NodeJS.Signals): number {
  exitCode = 128 + constants.signals[signal];
  return exitCode;
}

/**
 * Waits for the ledger for as long as another process holds it. That blocks the thread, so no handler could run, and
 * the signals get their default effect back meanwhile. A run that ends so reads as interrupted, and can be resumed.
 */
export function waitForLedger(holder: () => string): { stillWaiting(ms: number): void; done(): void } {
  const resumeKeys = pauseKeys();
  const handlers = [...STOP_SIGNALS, "SIGTSTP" as const].map((name) => ({ name, all: process.rawListeners(name) }));
  for (const { name } of handlers) process.removeAllListeners(name);
  let hasTold = false;
  return {
    stillWaiting(ms) {
      if (hasTold || ms < TELL_AFTER_MS) return;
      hasTold = true;
      warn(`Waiting for the ledger. It is held by ${holder()}.${exitCode ? "" : " Ctrl-C leaves."}`);
      if (exitCode) process.exit(exitCode);
    },
    done() {
      for (const { name, all } of handlers) for (const handler of all) process.on(name, handler as () => void);
      resumeKeys();
    },
  };
}
