import * as z from "zod";
import type { PageAction } from "../app/board/shapes.ts";
import type { RunControl } from "../app/run-control.ts";
import { isActive } from "../ledger/run.ts";
import { limitFields } from "../settings/schema.ts";
import { describeMerge, describeSent, describeUndo } from "../view/outcomes.ts";

export const action: z.ZodType<PageAction> = z.discriminatedUnion("action", [
  z.strictObject({ action: z.enum(["stop", "undo", "redo"]) }),
  z.strictObject({ action: z.literal("merge"), shown: z.string().optional() }),
  z.strictObject({ action: z.enum(["message", "continue"]), text: z.string() }),
  z.strictObject({ action: z.literal("resume"), limits: z.strictObject(limitFields).partial().optional() }),
  z.strictObject({ action: z.enum(["approve", "deny"]), request: z.string(), comment: z.string().optional() }),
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
      return describeSent(runs.steer(runId, asked.text));
    case "approve":
    case "deny":
      runs.decideCall(asked.action, runId, asked.request, asked.comment);
      return `${asked.action === "approve" ? "Approved" : "Denied"} ${asked.request}.`;
    case "merge": {
      const { run, merge } = await runs.merge(runId, { shown: asked.shown });
      return describeMerge(run, merge);
    }
    case "undo":
    case "redo": {
      const isRedo = asked.action === "redo";
      const { run, undo } = await runs.undo(runId, isRedo);
      return describeUndo(run, undo, isRedo);
    }
    case "resume":
      return `Resumed ${(await runs.goOn(runId, { limits: asked.limits })).label}.`;
    case "continue":
      return `Continued ${(await runs.goOn(runId, { text: asked.text })).label}.`;
  }
}
