import { decide, describeApprovals, pendingApprovals } from "../crew/control.ts";
import type { Crew } from "../crew/crew.ts";
import type { Run } from "../ledger/run.ts";
import { printable } from "../text/clip.ts";

const SHOWN_RUNS = 20;

/** `/crew`, which only the user can type. */
export function runSlashCommand(input: string, crew: Crew, conversation: string): string {
  const [verb, ...words] = input.trim().split(/\s+/);
  const isHere = (run: Run) => run.conversation === conversation;
  if (verb === "approve" || verb === "deny") return decide(crew.ledger, verb, words.join(" ") || undefined, isHere);
  if (verb) return "Usage: /crew, /crew context, /crew approve [id], /crew deny [id]";

  const runs = crew.list({ conversation }).slice(-SHOWN_RUNS);
  const approvals = pendingApprovals(crew.ledger).filter(({ run }) => isHere(run));
  return [
    printable(runs.map(({ id, status, label }) => `${id}  ${status}  ${label}`).join("\n")) ||
      "No subagents in this conversation.",
    ...(approvals.length > 0 ? [`Waiting for /crew approve or /crew deny:\n${describeApprovals(approvals)}`] : []),
  ].join("\n\n");
}
