import type { AppKind } from "../cline/files/parent-app.ts";
import type { Paths } from "../cline/files/paths.ts";
import type { Patience } from "../ledger/database.ts";
import type { Environment } from "../system/environment.ts";

/** Where the work happens, before anything there is read. */
export interface ProjectOptions {
  workspace: string;
  cwd: string;
  paths: Paths;
  env: Environment;
  /** Absent: this package's own copy. */
  resolveSdk?(): string;
  /** Hears of a fault that has no caller to go to. */
  log?(error: unknown): void;
  app?: AppKind;
  hasNoTerminal?: boolean;
  /** How to wait while another process holds the ledger. Absent: for a limited time. */
  waitForLedger?: Patience;
}
