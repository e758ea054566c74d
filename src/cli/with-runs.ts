import { isatty } from "node:tty";
import { RunControl } from "../app/run-control.ts";
import type { Paths } from "../cline/files/paths.ts";
import { lockWaiter } from "../system/lock-waits.ts";
import { suspendBetweenWrites, waitForLedger } from "./signals.ts";
import { warn } from "./terminal.ts";
import { currentProject } from "./workspace.ts";

/** Opens the runs for one command: those of this workspace, or with `all` those of every one. */
export async function withRuns<T>(paths: Paths, work: (runs: RunControl) => T, all = false): Promise<Awaited<T>> {
  const options = { ...currentProject(paths), log: warn, waitForLedger, hasNoTerminal: !isatty(0) && !isatty(2) };
  const runs = new RunControl(options, all ? {} : { workspace: options.workspace });
  suspendBetweenWrites();
  try {
    return await lockWaiter.run({ tell: warn, givesUp: () => false }, work, runs);
  } finally {
    await runs.close();
  }
}
