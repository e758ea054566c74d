import type { Action } from "./action.ts";
import type { CallContext } from "./call-context.ts";
import { isWithin } from "./paths.ts";
import { SELF_PROTECTION } from "./rules/self-protection.ts";

const OF_THE_LEDGER = /\/(ledger\.db(-shm)?|hosts\/[^/]+)$/;
const OF_A_CHECKOUT = /\.git\/(.*\/)?crew\/[^/]+\.lock$/;

export const LOCKED_FILE = {
  rule: SELF_PROTECTION.id,
  reason: "The crew holds a lock on this file, and a tool that opens it would release that lock.",
  safer: "It holds no text. To see the runs, use the crew's tools or crew status.",
};

/** POSIX drops a process's lock when any code in it closes the file. Tools run in that process, and commands do not. */
export function dropsLock(action: Action, { guarded }: CallContext): boolean {
  if (action.kind !== "read" || action.via.length > 0) return false;
  const { path } = action;
  return OF_A_CHECKOUT.test(path) || (OF_THE_LEDGER.test(path) && guarded.some((ours) => isWithin(path, ours)));
}
