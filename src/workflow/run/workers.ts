import type { RunDriver } from "../../crew/host/run-driver.ts";
import type { Run } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";

/** The other machines on which one workflow's worktree subagents run. */
export interface Workers {
  /** How many jobs they can do at once. */
  slots: number;
  driverFor(run: Run, settings: Settings): RunDriver;
  /** Call it once none of the subagents is active. Resolves to a note where something is left. */
  close(): Promise<string | undefined>;
}
