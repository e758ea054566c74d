import * as z from "zod";
import { decide, orderStop, pendingApprovals } from "../crew/host/orders.ts";
import { orderMessage } from "../crew/host/user-message.ts";
import { mergeRun } from "../crew/worktrees/merging.ts";
import { isActive } from "../ledger/run.ts";
import type { Sources } from "./reader.ts";
import type { PageAction } from "./shapes.ts";

export const action: z.ZodType<PageAction> = z.discriminatedUnion("action", [
  z.strictObject({ action: z.enum(["stop", "merge"]) }),
  z.strictObject({ action: z.literal("message"), text: z.string() }),
  z.strictObject({ action: z.enum(["approve", "deny"]), request: z.string() }),
]);

/** Does what the user asked of a run, and says what came of it. */
export async function act({ ledger, env }: Sources, runId: string, asked: PageAction): Promise<string> {
  ledger.recover();
  const { label, status } = ledger.runs.get(runId);
  switch (asked.action) {
    case "stop":
      if (!isActive(status)) throw new Error(`${label} has already ended.`);
      orderStop(ledger, runId, "It was stopped by the user.");
      return `Stopping ${label}.`;
    case "message":
      orderMessage(ledger, runId, asked.text);
      return `Sent to ${label}.`;
    case "approve":
    case "deny":
      return ledger.transaction(() => {
        // `decide` also takes a run's id, which would answer a call that the user has not seen.
        if (!pendingApprovals(ledger).some(({ run, request }) => run.id === runId && request.id === asked.request))
          throw new Error("That call is no longer waiting.");
        decide(ledger, asked.action, asked.request, () => false);
        return `${asked.action === "approve" ? "Approved" : "Denied"} ${asked.request}.`;
      });
    case "merge": {
      const merge = await mergeRun(ledger, runId, env);
      if (merge.outcome === "nothing") return `${label} has no changes left to merge.`;
      if (merge.outcome === "conflict") {
        const remedy = `\`crew merge ${runId} --rebase\` moves the conflict into its worktree.`;
        throw new Error(`Your files were not changed, because these conflict: ${merge.files.join(", ")}. ${remedy}`);
      }
      if (merge.into) return `Merged into the worktree of ${ledger.runs.get(merge.into).label}. Merge that run next.`;
      return `Merged ${label}: ${merge.diffstat[0]}. Nothing was staged or committed.`;
    }
  }
}
