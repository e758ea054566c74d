import type { FinalStatus } from "../../ledger/run.ts";
import type { ClockHold } from "../child/clock-hold.ts";

/** What drives a run in this process: a child, or a workflow. */
export interface RunDriver {
  /** Begins after `ready`, and resolves once the run's end is in the ledger. */
  drive(ready?: Promise<void>): Promise<void>;
  halt(status: FinalStatus, reason: string): void;
  readOrders(): void;
  /** Absent where it has no time limit. */
  readonly clockHold?: ClockHold;
}
