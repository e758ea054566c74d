import { relative } from "node:path";
import type { RunSpec, VerifySpec } from "../../ledger/spec.ts";
import type { Settings } from "../../settings/schema.ts";
import { pathWithin } from "../../system/path-within.ts";
import { findChecks } from "../../verify/find-checks.ts";

/** Settled before any work, so that no change can choose its own checks. `base` is the folder of whoever starts it. */
export async function planChecks(cwd: string, base: string, settings: Settings, parent?: RunSpec): Promise<VerifySpec> {
  const folder = pathWithin(base, cwd) === undefined ? "" : relative(cwd, base);
  if (parent?.kind === "workflow" && parent.verify) return { ...parent.verify, strict: undefined, folder };
  const checks = await findChecks(cwd, undefined, settings.checks);
  if (settings.checks) return { checks, folder };
  return checks.length > 0 ? { checks, folder: "" } : { checks: await findChecks(base), folder };
}
