import { limitsOf } from "../../crew/limits/budget.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Run } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Meter } from "./shapes.ts";

function isCrewRun(conversation: string): boolean {
  return conversation.startsWith("run-");
}

export function runMeters(ledger: Ledger, run: Run, settings?: Settings): Meter[] {
  const spec = ledger.runs.spec(run.id);
  const isWorkflow = spec.kind === "workflow";
  // What was typed after `crew run` outranks the ceilings in the settings.
  const typed = isWorkflow && isCrewRun(run.conversation) ? spec.limits : {};
  const limits = { ...(settings && limitsOf(spec, settings)), ...typed };
  const { cost, tokens, unpriced } = run.usage;
  const spending: Meter[] = [
    { unit: "cost", used: cost, limit: limits.maxCost, unpriced },
    { unit: "tokens", used: tokens, limit: limits.maxTokens },
  ];
  if (isWorkflow) return spending;
  return [
    ...spending,
    { unit: "requests", used: run.progress.iterations, limit: limits.maxIterations },
    { unit: "time", used: run.progress.elapsedMs, limit: limits.timeoutSeconds && limits.timeoutSeconds * 1000 },
  ];
}

/** `runs` are all of the conversation's, oldest first. */
export function conversationMeters(ledger: Ledger, runs: readonly [Run, ...Run[]], settings?: Settings): Meter[] {
  const [first] = runs;
  const { cost, tokens, children } = ledger.conversations.totals(first.conversation);
  const caps = settings?.conversation;
  const subagents: Meter = { unit: "subagents", used: children, limit: caps?.maxChildren };
  if (isCrewRun(first.conversation)) return [...runMeters(ledger, first, settings), subagents];
  return [
    { unit: "cost", used: cost, limit: caps?.maxCost, unpriced: runs.some(({ usage }) => usage.unpriced) },
    { unit: "tokens", used: tokens, limit: caps?.maxTokens },
    subagents,
  ];
}
