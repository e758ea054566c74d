import { attempt } from "./attempt.ts";
import { IS_WINDOWS } from "./environment.ts";

/** Ends a detached process with all that it started, unless it has just ended by itself. */
export function killGroup(pid: number | undefined): void {
  if (pid) attempt(() => process.kill(IS_WINDOWS ? pid : -pid, "SIGKILL"));
}
