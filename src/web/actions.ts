import * as z from "zod";
import type { PageAction } from "../app/board/shapes.ts";
import type { RunControl } from "../app/run-control.ts";
import { isActive } from "../ledger/run.ts";
import { describeMerge, describeSent } from "../view/outcomes.ts";

export const action: z.ZodType<PageAction> = z.discriminatedUnion("action", [
  z.strictObject({ action: z.enum(["stop", "merge"]) }),
  z.strictObject({ action: z.literal("message"), text: z.string() }),
  z.strictObject({ action: z.enum(["approve", "deny"]), request: z.string() }),
]);

/** Does what the user asked of a run, and says what came of it. */
export async function act(runs: RunControl, runId: string, asked: PageAction): Promise<string> {
  runs.refresh();
  const { label, status } = runs.get(runId);
  switch (asked.action) {
    case "stop":
      runs.stop([runId], "It was stopped by the user.");
      if (!isActive(status)) throw new Error(`${label} has already ended.`);
      return `Stopping ${label}.`;
    case "message":
      // The page may be closed at any time, so it hosts no run.
      return describeSent(runs.steer(runId, asked.text));
    case "approve":
    case "deny":
      runs.decideCall(asked.action, runId, asked.request);
      return `${asked.action === "approve" ? "Approved" : "Denied"} ${asked.request}.`;
    case "merge": {
      const { run, merge } = await runs.merge(runId);
      return describeMerge(run, merge);
    }
  }
}
