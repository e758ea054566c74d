import { type Access, narrowed, READ_ONLY } from "../catalog/access.ts";
import type { Model } from "../ledger/run.ts";
import type { Limits } from "../settings/schema.ts";

/** All that is needed to run a child again, in any process. It is stored in the ledger. */
export interface RunSpec {
  preset: string;
  /** The preset's text and the call's instructions. */
  role: string;
  cwd: string;
  access: Access;
  /** Whether the parent was in plan mode when it last addressed the child. */
  planMode: boolean;
  /** As asked for. The ceilings are applied each time it runs, so that a change of settings takes effect. */
  limits: Partial<Limits>;
  fallbacks: Model[];
  outputSchema?: Record<string, unknown>;
}

export function accessOf({ access, planMode }: RunSpec): Access {
  return planMode ? narrowed(access, READ_ONLY) : access;
}
